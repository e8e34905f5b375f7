// The phrases and orders that verdicts are made of, as in wording.py.
"use strict";

const unique = items => [...new Set(items)];
const pairwise = items => items.slice(1).map((item, at) => [items[at], item]);
const escaped = text => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
const isSameButForCase = (one, other) => one.toLowerCase() === other.toLowerCase();

// Numbers, texts and lists of them, in Python's order.
function compare(one, other) {
  if (!Array.isArray(one)) return one < other ? -1 : Number(one > other);
  for (let at = 0; at < Math.min(one.length, other.length); at++) {
    const order = compare(one[at], other[at]);
    if (order) return order;
  }
  return one.length - other.length;
}

const sortedBy = (items, key) => items.map(item => [key(item), item]).sort((a, b) => compare(a[0], b[0])).map(([, item]) => item);

function take(items, most) {
  const taken = [];
  for (const item of items) if (taken.push(item) === most) break;
  return taken;
}

function* product(choices, chosen = []) {
  if (chosen.length === choices.length) yield chosen;
  else for (const one of choices[chosen.length]) yield* product(choices, [...chosen, one]);
}

// What stands before and after the first mark.
function partition(text, mark) {
  const at = text.indexOf(mark);
  return at < 0 ? [text, ""] : [text.slice(0, at), text.slice(at + mark.length)];
}

function listing(items, conjunction = "and", most = 12) {
  const words = items.length > most ? [...items.slice(0, most), `${(items.length - most).toLocaleString("en")} more`] : items;
  return words.length > 1 ? `${words.slice(0, -1).join(", ")} ${conjunction} ${words.at(-1)}` : words.join("");
}

// Two letters that are swapped are one slip.
function slips(word, name) {
  const one = [...word.toLowerCase()], other = [...name.toLowerCase()];
  const rows = [Array.from({ length: other.length + 1 }, (_, at) => at)];
  one.forEach((letter, i) => {
    const row = [i + 1];
    other.forEach((own, j) => {
      const swap = i && j && letter === other[j - 1] && one[i - 1] === own ? rows[i - 1][j - 1] + 1 : Infinity;
      row.push(Math.min(rows[i][j + 1] + 1, row[j] + 1, rows[i][j] + (letter !== own), swap));
    });
    rows.push(row);
  });
  return rows.at(-1).at(-1);
}

function similar(word, known) {
  const size = [...word].length, distances = known.map(name => slips(word, name));
  const best = distances.reduce((a, b) => Math.min(a, b), Math.min(3, Math.floor((size + 1) / 3)));
  const near = known.filter((_, at) => distances[at] === best);
  return near.length || size < 3 ? near : known.filter(name => name.toLowerCase().startsWith(word.toLowerCase()));
}

function didYouMean(word, known) {
  const near = similar(word, known).map(name => name.includes("'") ? `"${name}"` : `'${name}'`);
  if (near.length) return `did you mean ${listing(near, "or", 4)}?`;
  return known.length ? `choose from ${listing(known, "or", 20)}` : "";
}
