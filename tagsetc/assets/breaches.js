// Says which statements a list of features breaks, as breaches.py does.
"use strict";

const breach = (code, message, rules = [], about = []) => ({ code, message, rules, about });

function breaches(tagset, path) {
  const { diagram } = tagset, applying = tagset.rules.filter(rule => diagram.accepts(rule.applies, path));
  const found = attributeBreaches(tagset, applying, tagset.values(path));
  const broken = applying.filter(rule => rule.breach && !diagram.accepts(rule.allows, path));
  const general = broken.filter(rule => !rule.isTable);
  return [...found, ...(found.length || general.length ? general : broken).map(rule => breach("broken-rule", rule.breach, [rule], rule.about))];
}

const ruleNames = (rules, verb) => `${listing(rules.map(rule => rule.name), "and", rules.length)} ${verb}${rules[1] ? "" : "s"}`;

function attributeBreaches(tagset, applying, values) {
  const root = tagset.attributes[0].name, given = new Set([root]), required = new Map([[root, []]]);
  const pending = new Set(applying.filter(rule => rule.gives));
  for (let ready; (ready = [...pending].filter(rule => rule.condition.every(([name]) => given.has(name)))).length; ) {
    for (const rule of ready) {
      pending.delete(rule);
      for (const name of rule.gives) {
        given.add(name);
        if (!rule.optional.includes(name)) required.set(name, [...required.get(name) || [], rule]);
      }
    }
  }
  const missing = new Map();
  for (const [name, givers] of [...required].filter(([name]) => !values.has(name))) {
    const key = String(givers.map(rule => rule.url));
    missing.set(key, [givers, [...missing.get(key)?.[1] || [], name]]);
  }
  const lacking = [...missing.values()].map(([givers, names]) => {
    const why = givers.length ? `${ruleNames(givers, "ask")} for: ${givers.map(rule => rule.glossed).join(" and ")}` : "every tag has";
    return breach("missing-attribute", `it lacks ${listing(names.map(name => tagset.named(name)))}, which ${why}`, givers, names);
  });
  return [...lacking, ...[...values.keys()].filter(name => !given.has(name)).map(name => extra(tagset, values, name))];
}

function extra(tagset, values, name) {
  const nearness = rule => rule.condition.filter(([attribute, own]) => own.includes(values.get(attribute)?.name)).length;
  const givers = sortedBy(tagset.rules.filter(rule => rule.gives?.includes(name)), rule => -nearness(rule));
  const conditions = listing(givers.map(rule => rule.formal), "or", 3);
  const why = givers.length ? `${ruleNames(givers, "give")} it only to ${conditions}` : "no declaration gives it";
  return breach("extra-attribute", `${values.get(name).quoted} is extra: this tag has no ${tagset.named(name)} (${why})`, givers, [name]);
}
