// Questions to the decision diagram that the compiler wrote. No rule is known here, only the set of tags.
// `fixed` maps a variable to its value; 0 means that the tag lacks the attribute.
"use strict";

class Diagram {
  constructor(data) {
    this.data = data;
    this.sizes = data.variables.map(([, values]) => values.length + 1);
  }

  branches(node, variable, fixed) {
    const [level, children] = this.data.nodes[node];
    const codes = fixed.has(variable) ? [fixed.get(variable)] : [...Array(this.sizes[variable]).keys()];
    return codes.map(code => [code, level === variable ? children[code] : node]).filter(([, child]) => child);
  }

  // How many tags fit, how many of them have each value, and the first `most` of them.
  survey(fixed, most = 0) {
    const known = this.sizes.map(() => new Map());
    const below = (node, variable) => {
      if (variable === this.sizes.length) return 1;
      if (!known[variable].has(node)) {
        const branches = this.branches(node, variable, fixed);
        known[variable].set(node, branches.reduce((sum, [, child]) => sum + below(child, variable + 1), 0));
      }
      return known[variable].get(node);
    };
    const total = below(this.data.root, 0);
    let ways = new Map([[this.data.root, 1]]);
    const counts = this.sizes.map((size, variable) => {
      const row = Array(size).fill(0), next = new Map();
      for (const [node, n] of ways) {
        for (const [code, child] of this.branches(node, variable, fixed)) {
          row[code] += n * below(child, variable + 1);
          next.set(child, (next.get(child) || 0) + n);
        }
      }
      ways = next;
      return row;
    });
    const tags = [];
    const walk = (node, path) => {
      if (path.length === this.sizes.length) return tags.push(path);
      for (const [code, child] of this.branches(node, path.length, fixed)) {
        if (tags.length < most && below(child, path.length + 1)) walk(child, [...path, code]);
      }
    };
    walk(this.data.root, []);
    return { total, counts, tags };
  }

  accepts(node, path) {
    while (node > 1) node = this.data.nodes[node][1][path[this.data.nodes[node][0]]];
    return node === 1;
  }

  // Joins the spellings that the compiler gave each value. Only needed where the tags are too many to list.
  spell(path) {
    const { form, layouts } = this.data;
    const entries = layouts.find(([node]) => this.accepts(node, path))[1]
      .filter(([, , spelling, variable, code]) => spelling && path[variable] === code);
    const head = entries[0][2];
    if (entries.length === 1 && form.strays.includes(head)) return head;
    if (form.filler) {
      if (entries.length === 1 && !entries[0][0][0] && (form.bare || [...head].length > 1 || head === form.filler)) return head;
      const codes = Array(Math.max(form.width, entries.at(-1)[0][0] + 1)).fill(form.filler);
      for (const [[position], , spelling] of entries) codes[position] = spelling;
      return codes.join("");
    }
    const parts = [];
    entries.forEach(([, name, spelling], index) => {
      if (index && entries[index - 1][1] === name) parts[parts.length - 1] += form.several + spelling;
      else parts.push(index && form.equals ? name + form.equals + spelling : spelling);
    });
    if (parts.length < 2 && form.bare) return parts[0];
    return parts[0] + form.opener + parts.slice(1).join(form.separator) + form.closer;
  }
}
