// The comparison's data, and its figures as report/units.py writes them.
const change = JSON.parse(byId("change-data").textContent);
const unit = change.units;

const digits = { minimumFractionDigits: unit.decimals, maximumFractionDigits: unit.decimals, roundingMode: "halfEven" };
const [plainly, withSign] = ["negative", "exceptZero"].map((signDisplay) => {
  const format = new Intl.NumberFormat("en", { ...digits, signDisplay });
  return (value) => format.format((value * unit.scale).toFixed(60)); // its exact digits, which Python rounds too
});
const scoreText = (value) => plainly(value) + unit.suffix;
const sizeText = (value) => `${plainly(Math.abs(value))} ${unit.name}`;
const rangeText = ({ low, high }, sign = 1) => (sign > 0 ? [low, high] : [-high, -low]).map(plainly).join(" to ");
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
