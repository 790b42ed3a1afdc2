// Numbers and counts as the page spells them.

export function number(value) {
  return value.toLocaleString("en");
}

export function plural(count, unit) {
  return `${number(count)} ${unit}${count === 1 ? "" : "s"}`;
}

/** Three decimals, or as many as it takes not to show 0.9996 as 1. */
export function decimal(value) {
  const short = value.toFixed(3);
  return Number.isInteger(Number(short)) && !Number.isInteger(value) ? String(Number(value.toPrecision(7))) : short;
}

/** How many regions a picture has, and how it fared. */
export function factsOf(picture, legend) {
  const facts = [picture.split, plural(picture.regions, "region")];
  if (legend.metric) facts.push(legend.masks ? `${picture.errors} of them lost` : plural(picture.errors, "error"));
  if (picture.cost && picture.cost !== picture.errors) facts.push(`cost ${picture.cost}`);
  if (picture.score !== null) facts.push(`${legend.metric} ${decimal(picture.score)}`);
  return facts.filter(Boolean).join(" · ");
}
