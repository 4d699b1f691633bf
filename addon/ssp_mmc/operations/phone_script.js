if (Date.now() / 1000 > policy.expires) return;

const level = (table, row, column) => table.cells.charCodeAt(row * table.columns + column) - 40;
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

const buttons = ["again", "hard", "good", "easy"].map(
  (name) => states[name].normal ?? states[name].filtered?.rescheduling?.originalState ?? {},
);
const stepDays = (state) => ((state.learning ?? state.relearning?.learning)?.scheduledSecs ?? 0) / 86400;
const least = Math.max(1, ...buttons.map((state) => Math.ceil(stepDays(state))));
// Half of Anki's fuzz, which leaves the other half for the table's rounding.
const luck = Number((BigInt(ctx.seed ?? 0) * 7919n) % 1000n) / 1000 - 0.5;
const days = buttons.map((state) => {
  if (!state.review?.memoryState) return null;
  const ideal = lookUp(table, state.review.memoryState);
  const fuzzed = Math.round(ideal + (ideal < 3 ? 0 : luck * (1 + 0.04 * ideal)));
  return Math.min(Math.max(fuzzed, least), table.most);
});
if (days[3]) days[3] = Math.max(days[3], days[2] ?? 0);
for (const place of [1, 0]) if (days[place] && days[place + 1]) days[place] = Math.min(days[place], days[place + 1]);
buttons.forEach((state, place) => {
  if (days[place]) state.review.scheduledDays = days[place];
});
