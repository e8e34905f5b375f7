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
    const total = below(this.data.inventory, 0);
    let ways = new Map([[this.data.inventory, 1]]);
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
    walk(this.data.inventory, []);
    return { total, counts, tags };
  }

  accepts(node, path) {
    while (node > 1) node = this.data.nodes[node][1][path[this.data.nodes[node][0]]];
    return node === 1;
  }

  // From a flat list of variables and their values.
  path(codes) {
    const path = this.sizes.map(() => 0);
    for (let at = 0; at < codes.length; at += 2) path[codes[at]] = codes[at + 1];
    return path;
  }

  // The members of a set that give each variable one of its allowed values.
  *paths(node, allowed, chosen = [], dead = new Set()) {
    const variable = chosen.length, key = node * (allowed.length + 1) + variable;
    if (!node || dead.has(key)) return;
    if (variable === allowed.length) return yield [...chosen];
    const [level, children] = this.data.nodes[node];
    let isDead = true;
    for (const value of allowed[variable]) {
      chosen.push(value);
      for (const path of this.paths(level === variable ? children[value] : node, allowed, chosen, dead)) {
        isDead = false;
        yield path;
      }
      chosen.pop();
    }
    if (isDead) dead.add(key);
  }

  // The `most` cheapest ways to change a path into a member of a set: each a cost, and the changes.
  changes(root, path, costOf, most) {
    const known = new Map([[0, []], [1, [[0, []]]]]);
    const from = node => {
      if (!known.has(node)) {
        const [variable, children] = this.data.nodes[node];
        known.set(node, children.flatMap((child, value) => value === path[variable] ? from(child)
          : from(child).map(([cost, rest]) => [cost + costOf(variable), [[variable, value], ...rest]])).sort(compare).slice(0, most));
      }
      return known.get(node);
    };
    return from(root);
  }

  nChanges(root, path) {
    return this.changes(root, path, () => 1, 1)[0][0];
  }

  // With the costs of nearest.py. Where `keeps` is true, values are only added, if that can give a member.
  nearest(root, path, isBlamed, keeps) {
    const options = this.changes(root, path, variable => keeps && path[variable] ? Infinity : isBlamed(variable) ? 7 : 10, 3), [[least]] = options;
    if (least === Infinity) return this.nearest(root, path, isBlamed, false);
    const budget = [4, 14, 24, Infinity].find(most => most >= least);
    return options.filter(([cost]) => cost < least + 3 && cost <= budget).map(([, own]) => Object.assign([...path], Object.fromEntries(own)));
  }
}
