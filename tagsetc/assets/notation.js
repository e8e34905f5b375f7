// Reads and writes tags, as reading.py and composites.py do. A tag is its path: a value for each variable.
"use strict";

const LONGEST_TAG = 2000, LARGEST_SET = 10000, MOST_PARTS = 64;
const isDitto = digits => /^[2-9][1-9]$/.test(digits) && digits[1] <= digits[0];

class Layout {
  constructor(data, nVariables) {
    Object.assign(this, data);
    this.entries = data.entries.map(([place, name, spelling, variable, value]) => ({ place, name, spelling, variable, value }));
    this.spelt = new Map();
    this.unwritten = Array.from({ length: nVariables }, () => [0]);
    for (const entry of this.entries) {
      if (entry.spelling) this.spelt.set(entry.spelling, [...this.spelt.get(entry.spelling) || [], entry]);
      else this.unwritten[entry.variable].push(entry.value);
    }
  }

  options(name, spelling) {
    return (this.spelt.get(spelling) || []).filter(entry => !name || name === entry.name);
  }

  written(path) {
    return this.entries.filter(entry => entry.spelling && path[entry.variable] === entry.value);
  }
}

class Notation {
  constructor(data, diagram) {
    Object.assign(this, data, { diagram, known: new Map() });
    this.layouts = data.layouts.map(layout => new Layout(layout, diagram.sizes.length));
    this.legalLayouts = this.layouts.filter(layout => layout.legal);
    this.byId = new Map(data.ids?.map(([id, codes]) => [id, diagram.path(codes)]));
    this.idOf = new Map([...this.byId].map(([id, path]) => [String(path), id]));
    this.spellings = [...this.byId.keys(), ...this.legalLayouts.flatMap(layout => [...layout.spelt.keys()])];
  }

  layout(path) {
    return this.layouts.find(layout => this.diagram.accepts(layout.region, path)) || this.layouts[0];
  }

  write(path) {
    return this.idOf.get(String(path)) ?? this.spellOut(path, this.layout(path));
  }

  spellOut(path, layout) {
    const { form } = this, entries = layout.written(path), head = entries[0]?.spelling ?? "";
    const isHead = entries.length === 1 && !(form.filler && entries[0].place[0]);
    const isLong = form.filler && ([...head].length > 1 || head === form.filler);
    if (isHead && (form.bare || form.strays.includes(head) || isLong)) return head;
    if (form.filler) {
      const codes = Array(Math.max(form.width, (entries.at(-1)?.place[0] ?? 0) + 1)).fill(form.filler);
      for (const { place, spelling } of entries) codes[place[0]] = spelling;
      return codes.join("");
    }
    const parts = [];
    entries.forEach(({ name, spelling }, index) => {
      if (index && entries[index - 1].name === name) parts[parts.length - 1] += form.several + spelling;
      else parts.push(index && form.equals ? name + form.equals + spelling : spelling);
    });
    if (parts.length < 2 && form.bare) return parts.join("");
    if (parts.length === 1 && form.opener === form.closer) return head + form.closer;
    return (parts[0] ?? "") + form.opener + parts.slice(1).join(form.separator) + form.closer;
  }

  // Each way to cut a text into pairs of a name and a spelling.
  *splits(text) {
    const { filler, opener, closer, separator, equals, several } = this.form;
    if (filler) {
      yield [...text].map((code, position) => [String(position), code]).filter(([, code]) => code !== filler);
      if ([...text].length > 1 || text === filler) yield [["0", text]];
      return;
    }
    yield [["", text]];
    for (let cut = opener ? text.indexOf(opener, 1) : -1; cut > 0 && text.endsWith(closer); cut = text.indexOf(opener, cut + 1)) {
      const body = text.slice(cut + opener.length, text.length - closer.length);
      yield [["", text.slice(0, cut)], ...(body ? body.split(separator) : []).flatMap(part => {
        const [name, values] = equals ? partition(part, equals) : ["", part];
        return (several ? values.split(several) : [values]).map(value => [name, value]);
      })];
    }
  }

  *placements(tokens, layout, allowed = layout.unwritten, after = [-1, 0]) {
    const options = tokens.map(token => layout.options(...token).filter(entry => compare(entry.place, after) > 0));
    if (!tokens.length) return yield* this.diagram.paths(layout.legal, allowed);
    const hopeful = allowed.map(values => [...values]);
    for (const entry of options.flat()) hopeful[entry.variable].push(entry.value);
    if (options.some(own => !own.length) || this.diagram.paths(layout.legal, hopeful).next().done) return;
    for (const { variable, value, place } of options[0]) {
      if (allowed[variable] !== layout.unwritten[variable]) continue;
      yield* this.placements(tokens.slice(1), layout, allowed.with(variable, [value]), place);
    }
  }

  *read(text) {
    for (const tokens of text.length <= LONGEST_TAG ? this.splits(text) : []) {
      for (const layout of this.legalLayouts) {
        for (const path of this.placements(tokens, layout)) if (this.spellOut(path, layout) === text) yield path;
      }
    }
  }

  // The one legal tag that is spelt exactly so, or null.
  tag(text) {
    if (!this.known.has(text)) {
      const found = take(this.read(text), 2);
      this.known.set(text, this.byId.get(text) || (found.length === 1 && !this.idOf.has(String(found[0])) ? found[0] : null));
    }
    return this.known.get(text);
  }

  // The head of a text, and each of its cells as its name and its values.
  cells(text) {
    const { opener, closer, separator, equals } = this.form;
    const [head, body] = partition(text.endsWith(closer) ? text.slice(0, text.length - closer.length) : text, opener);
    return [head + (text.includes(opener) ? opener : ""), body.split(separator).map(part => {
      const start = equals && part.includes(equals) ? part.lastIndexOf(equals) + equals.length : 0;
      return [part.slice(0, start), part.slice(start)];
    })];
  }

  // The spellings that a text stands for: several for `subst:sg:nom.acc`.
  memberTexts(text) {
    const { alternatives, separator, closer } = this.form;
    if (!alternatives || !text.includes(alternatives)) return [text];
    const [head, cells] = this.cells(text), end = text.endsWith(closer) ? closer : "";
    const choices = cells.map(([name, values]) => values.split(alternatives).map(value => name + value));
    const spelt = take(product(choices), LARGEST_SET).map(row => head + row.join(separator) + end);
    return unique(spelt).length === spelt.length && spelt.length < LARGEST_SET ? spelt : [text];
  }

  // The tags of one part, or null unless all are legal.
  members(text) {
    const tags = this.tag(text) ? [this.tag(text)] : this.memberTexts(text).map(one => this.tag(one));
    return tags.every(Boolean) ? tags : null;
  }

  outsideBrackets(text, mark) {
    const { opener, closer } = this.form, [open, close] = [opener, closer].map(escaped);
    const brackets = new RegExp(`${open}(?:(?!${open}).)*?${close}`, "g");
    const masked = this.hasBrackets ? text.replace(brackets, found => "\0".repeat(found.length)) : text;
    let end = -mark.length;
    return masked.split(mark).map(piece => text.slice(end += mark.length, end += piece.length));
  }

  cutAt(text, mark, isLegal) {
    if (!mark || !text.includes(mark) || text.length > LONGEST_TAG || this.members(text)) return [text];
    const pieces = this.outsideBrackets(text, mark);
    if (pieces.length > MOST_PARTS) return [text];
    if (!this.spellings.some(spelling => spelling.includes(mark))) return pieces;
    // Some tags have the mark in them. Leave the fewest illegal pieces, and then the fewest in all.
    const best = [[0, 0, []]];
    for (let end = 1; end <= pieces.length; end++) {
      best.push(best.flatMap(([nIllegal, nTexts, texts], start) => {
        const joined = pieces.slice(start, end).join(mark), isWrong = !isLegal(joined);
        return isWrong && start < end - 1 ? [] : [[nIllegal + isWrong, nTexts + 1, [...texts, joined]]];
      }).sort(compare)[0]);
    }
    return best.at(-1)[2];
  }

  // The texts of the parts of each alternative, legal or not.
  cut(text) {
    const isLegal = part => this.members(part), parts = one => this.cutAt(one, this.form.sequence, isLegal);
    return this.cutAt(text, this.form.either, one => parts(one).every(isLegal)).map(parts);
  }

  // The rules that bar the second tag after the first.
  bars(first, second) {
    return this.successions.filter(rule => this.diagram.accepts(rule.firsts, first) && this.diagram.accepts(rule.seconds, second));
  }

  alternatives(text) {
    const expanded = this.cut(text).map(texts => take(product(texts.map(one => this.members(one) || [])), LARGEST_SET));
    const isInOrder = parts => pairwise(parts).every(pair => !this.bars(...pair).length);
    return expanded.every(own => own.length && own.length < LARGEST_SET && own.every(isInOrder)) ? expanded.flat() : null;
  }

  // What a token's tag says, or null if it is not legal.
  judge(text) {
    const whole = this.alternatives(text), ditto = whole ? "" : text.slice(-2);
    const alternatives = whole || (this.form.ditto && isDitto(ditto) && this.alternatives(text.slice(0, -2)));
    return alternatives ? { alternatives, ditto } : null;
  }

  // How that is written here, or "" if it cannot be.
  spell({ alternatives, ditto }) {
    const { form } = this, texts = alternatives.map(parts => parts.map(path => this.write(path)));
    if ((texts.some(parts => parts.length > 1) && !form.sequence) || (ditto && !form.ditto)) return "";
    if (texts.length < 2 || form.either) return texts.map(parts => parts.join(form.sequence)).join(form.either) + ditto;
    if (!form.alternatives) return "";
    const merged = own => {
      const [head, cells] = this.cells(own[0]), values = at => unique(own.map(text => this.cells(text)[1][at]?.[1]));
      const body = cells.map(([name], at) => name + values(at).join(form.alternatives)).join(form.separator);
      return unique(own).length === 1 ? own[0] : head + body + form.closer;
    };
    const text = texts[0].map((_, at) => merged(texts.map(parts => parts[at] ?? ""))).join(form.sequence) + ditto;
    const asSet = all => unique(all.map(String)).sort().join("|");
    return asSet(this.judge(text)?.alternatives || []) === asSet(alternatives) ? text : "";
  }
}
