// Moving between the cards of a grid by the arrow keys.

/** The focus goes to the neighbouring card. From anywhere else, the keys scroll as usual. */
export function followArrows(event) {
  const card = event.target.closest(".card");
  if (!card || event.altKey || event.metaKey) return;
  const cards = [...card.parentElement.children];
  const perRow = cards.filter((each) => each.offsetTop === cards[0].offsetTop).length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -perRow, ArrowDown: perRow }[event.key];
  const next = cards[cards.indexOf(card) + step];
  if (!next) return;
  event.preventDefault();
  next.querySelector("a").focus();
}
