if (Date.now() / 1000 > policy.expires) return;

const { rules } = policy;
// JavaScript rounds halves up. Python rounds them to the even number, and we must agree with it.
const round = (value) => (value % 1 === 0.5 ? 2 * Math.round(value / 2) : Math.round(value));
const level = (table, row, column) => table.cells.charCodeAt(row * table.columns + column) - rules.firstCharacter;
const between = (low, high, part) => low + part * (high - low);

function locate(place, count) {
  const clamped = Math.min(Math.max(place, 0), count - 1);
  const below = Math.min(Math.floor(clamped), count - 2);
  return [below, clamped - below];
}

function lookUp(table, { difficulty, stability }) {
  if (stability >= table.retire) return table.most;
  const [row, harder] = locate((1 - Math.log10(11 - difficulty)) * (table.rows - 1), table.rows);
  const [column, stabler] = locate(Math.log(stability / table.first) / table.step, table.columns);
  const along = (at) => between(level(table, at, column), level(table, at, column + 1), stabler);
  const ratio = Math.exp(table.low + table.unit * between(along(row), along(row + 1), harder));
  return ratio * Math.max(stability, table.first);
}

// A deck that is not listed follows its parent.
const path = ctx.deckName.split("::");
const listed = new Map(policy.decks);
while (path.length && !listed.has(path.join("::"))) path.pop();
const table = policy.tables[listed.get(path.join("::"))];
if (!table) return;

const normal = (name) => states[name].normal ?? states[name].filtered?.rescheduling?.originalState ?? {};
const buttons = ["again", "hard", "good", "easy"].map(normal);
const stepDays = (state) => ((state.learning ?? state.relearning?.learning)?.scheduledSecs ?? 0) / 86400;
const least = Math.max(1, ...buttons.map((state) => Math.ceil(stepDays(state))));

// These are the limits of schedulers/limits.py. A phone cannot see the card's past, so its present
// interval stands for the longest gap over which it was recalled.
const { scheduledDays: last = 0, elapsedDays = 0 } = normal("current").review ?? {};
function limit({ stability }, place) {
  if (stability >= table.retire) return table.most;
  const recalled = Math.max(last, place > 0 ? elapsedDays : 0);
  const byPast = Math.max(rules.timesRecalled * recalled, rules.alwaysAllowed);
  const byFsrs = rules.timesFsrs * Math.max(round(table.fsrs * stability), 1);
  const isEasy = place === 3;
  const narrow = isEasy ? Math.min(byFsrs, byPast) : Math.min(byFsrs - 1, Math.floor(byPast / (1 + rules.gapShare)));
  return Math.min(Math.floor(narrow * table.widening), table.most);
}
const memories = buttons.map((state) => state.review?.memoryState);
const limits = memories.map((memory, place) => memory && limit(memory, place));
const ideals = memories.map((memory, place) => memory && Math.min(Math.max(round(lookUp(table, memory)), 1), limits[place]));

// This is the order of schedulers/button_order.py. The other buttons move away from Good.
function inOrder(days, gapShare) {
  const gap = days[2] >= rules.orderedFrom ? Math.max(round(gapShare * days[2]), 1) : 0;
  if (days[2] && days[3]) days[3] = Math.min(Math.max(days[3], days[2] + gap), Math.max(limits[3], days[2]));
  if (days[2] && days[1]) days[1] = Math.min(days[1], days[2] - gap);
  if (days[1] && days[0]) days[0] = Math.min(days[0], days[1]);
  return days;
}

// Half of Anki's fuzz, which leaves the other half for the table's rounding.
const luck = Number((BigInt(ctx.seed ?? 0) * 7919n) % 1000n) / 1000 - 0.5;
const fuzzed = inOrder(ideals, rules.gapShare).map((ideal, place) => {
  if (!ideal) return null;
  const days = Math.round(ideal + (ideal < 3 ? 0 : luck * (1 + 0.04 * ideal)));
  const shortest = ideal >= last ? last + (place > 1 && ideals[1] >= last && ideal > ideals[1]) : 1;
  return Math.min(Math.max(Math.min(days, limits[place]), shortest, least), table.most);
});
inOrder(fuzzed, 0).forEach((days, place) => {
  if (days) buttons[place].review.scheduledDays = days;
});
