// Fills the phrases of report/change/wording.py, and chooses the waterfall's steps, as that file does.
const phrase = (key, fields) => change.phrases[key].replace(/\{(\w+)\}/g, (_, name) => fields[name]);

function fieldsOf(estimate) {
  const { value, low, high } = estimate;
  return {
    size: sizeText(value),
    range: rangeText(estimate, value > 0 ? 1 : -1),
    signed: `${withSign(value)} ${unit.name}; ${withSign(low)} to ${withSign(high)}`,
    ...(value > 0 ? { rose: "rose", higher: "higher" } : { rose: "fell", higher: "lower" }),
  };
}

function sharesText(kind, was, now) {
  const rose = now > was ? "rose" : now < was ? "fell" : "went";
  return phrase(`shares.${kind}`, { was: percent(was), now: percent(now), rose });
}

function shiftsText(kind, part) {
  const said = (tone) => phrase(tone, { shares: sharesText(kind, part[tone].before.value, part[tone].after.value) });
  const both = Math.min(...part.tones.map((amount) => amount / part.change.value)) >= change.limits.naming;
  const other = said(part.moved === "criticised" ? "praised" : "criticised").replace(" of documents", "");
  return said(part.moved) + (both ? `, and ${other}` : "");
}

function mixSentences({ kind, mix }, say) {
  const { size, range, rose } = fieldsOf(mix.change);
  const fields = {
    ...{ column: mix.column, group: mix.group, gap: sizeText(mix.gap), gap_way: mix.gap > 0 ? "higher" : "lower" },
    ...{ is_moved: kind === "time" ? rose : "differs", mix: `${size} (${range})` },
    ...{ shares: sharesText(kind, mix.before, mix.after), within: fieldsOf(mix.within).signed },
  };
  return (mix.leads ? ["mix.leads", mix.held ? "mix.held" : "mix.moved"] : ["mix.also"]).map((key) => say(key, fields));
}

function findingsOf(found, say) {
  const { kind, change: whole, explained, unexplained, mix } = found;
  if (!found.significant) return [say("headline.chance"), [say(`chance.${kind}`), say("blameless")]];
  const sentences = [say(`moved.${kind}`)];
  const causes = found.topics.filter((part) => part.cause);
  for (const [place, part] of causes.slice(0, change.limits.causes).entries()) {
    const fields = { name: part.name, shifts: shiftsText(kind, part), ...fieldsOf(part.change) };
    const inner = part.subtopics.find((one) => one.cause && !one.name.endsWith(change.phrases.unspecific));
    const within = inner ? ` ${say("cause.within", { name: inner.name, size: sizeText(inner.change.value) })}` : "";
    sentences.push(say(place ? "cause.next" : "cause.first", fields) + within);
  }
  const more = causes.slice(change.limits.causes).map(({ name }) => `“${name}”`);
  const names = [more.slice(0, -1).join(", "), more.at(-1)].filter(Boolean).join(" and ");
  if (names) sentences.push(say("cause.more", { names, stand: more.length > 1 ? "stand" : "stands" }));
  const isDiffuse = Math.min(explained.low * whole.value, explained.high * whole.value) > 0;
  const reason = causes.length ? "cause" : isDiffuse ? "diffuse" : "silent";
  if (!causes.length && !(mix?.leads && reason === "silent")) sentences.push(say(reason, fieldsOf(explained)));
  const rest = unexplained.value * whole.value > 0 ? "unexplained" : "overexplained";
  if (reason !== "silent") sentences.push(say(rest, fieldsOf(unexplained)));
  const [first, second] = mix ? mixSentences(found, say) : [];
  if (mix?.leads) sentences.splice(0, 1, first, sentences[0], second);
  else if (mix) sentences.push(first);
  const fields = { moved: say(`headline.${kind}`), name: causes[0]?.name };
  return [say(`headline.${mix?.leads ? "mix" : reason}`, fields), sentences];
}

function worded(found) {
  const sides = [found.before, found.after];
  const [before, after] = sides.map(({ name }) => (found.kind === "group" ? `“${name}”` : name));
  const [was, now] = sides.map(({ score }) => scoreText(score));
  const whole = { before, after, was, now, outcome: unit.outcome, Outcome: capitalised(unit.outcome) };
  const say = (key, fields) => phrase(key, { ...whole, ...fieldsOf(found.change), ...fields });
  const [headline, sentences] = findingsOf(found, say);
  const [first, second] = [before, after].map((name, side) => {
    return `${counted(sides[side].documents, "document")} ${found.kind === "group" ? "for" : "in"} ${name}`;
  });
  const unscored = sum(sides.map((side) => side.unscored));
  const unfinished = found.trend.filter(({ name, full }) => !full && sides.some((side) => side.name === name));
  const notes = [
    say("compares", { first, second }),
    ...(unscored ? [say("unscored", { documents: counted(unscored, "document") })] : []),
    ...unfinished.map(({ name }) => say("unfinished", { period: name })),
  ];
  return { headline, sentences, notes };
}

/** The steps, rounded so that they add up to the rounded change: those nearest to rounding up do. */
function waterfall({ topics, unexplained, change: whole }) {
  const size = (part) => Math.abs(part.change.value);
  const bySize = [...topics].sort((one, other) => other.cause - one.cause || size(other) - size(one));
  const kept = bySize.slice(0, change.limits.bars + (topics.length === change.limits.bars + 1));
  const others = topics.filter((part) => !kept.includes(part)).map((part) => part.change.value);
  const bars = topics.filter((part) => kept.includes(part)).map(({ name, topic, cause, change: interval }) => {
    return { name, topic, interval, value: interval.value, kind: cause ? "cause" : "topic" };
  });
  if (others.length) bars.push({ name: change.names.others, value: sum(others), kind: "others" });
  bars.push({ name: change.names.unexplained, value: unexplained.value, interval: unexplained, kind: "unexplained" });
  const scaled = bars.map(({ value }) => value * unit.scale * 10 ** unit.decimals);
  const floors = scaled.map(Math.floor);
  const missing = Number(plainly(whole.value).replace(/[,.]/g, "")) - sum(floors);
  const claims = bars.map(({ kind }, place) => {
    const claim = scaled[place] - floors[place];
    return claim + ["cause", "unexplained"].includes(kind) * (claim >= 0.5 ? 1 : -1); // the sentences quote those
  });
  const nearest = [...bars.keys()].sort((one, other) => claims[other] - claims[one]);
  for (const place of nearest.slice(0, Math.max(missing, 0))) floors[place]++;
  return bars.map((bar, place) => ({ ...bar, shown: withSign(floors[place] / 10 ** unit.decimals / unit.scale) }));
}
