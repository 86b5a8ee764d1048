// Objects with a distance and a direction, as the expert saw them. Straight ahead is up.
const LOOKS = {
  ball: ["#ffffff", 6], goal: ["#ffd84a", 8], teammate: ["#5ab4ff", 5.5], opponent: ["#ff6b6b", 5.5],
  unknown: ["#b9c2c9", 5], flag: ["#9fd6b2", 2.5], line: ["#e2b8ff", 3.5],
};
const look = (type, rank) => (Object.hasOwn(LOOKS, type) ? LOOKS[type] : [`var(--series${rank % 8})`, 5]);
const pairsOf = (flat) => flat.flatMap((value, i) => (i % 2 ? [] : [[value, flat[i + 1]]]));

// One scale for every step of both pasts. The view is a cone if nearly all lies in it, and all else still fits.
function extent(pasts) {
  const places = pasts.flat().flatMap((step) => step[2]).flatMap(pairsOf);
  const far = Math.max(...places.map(([distance]) => distance), 0) || 1;
  const bearing = (degrees) => Math.abs(((degrees % 360) + 540) % 360 - 180);
  const ahead = places.filter(([, degrees]) => bearing(degrees) <= 50).length >= 0.8 * places.length;
  const narrow = ahead && places.every(([distance, degrees]) => distance < far / 15 || bearing(degrees) <= 90);
  return { far, half: narrow ? 47 : 179.9, radius: narrow ? 190 : 118, top: narrow ? 202 : 130 };
}

function fieldOfView(types, places, { far, half, radius, top }) {
  // The root of the distance, since the nearest things matter most.
  const reach = (distance) => radius * Math.sqrt(Math.max(distance, 0) / far);
  const at = (r, degrees) => [200 + r * Math.sin((degrees * Math.PI) / 180), top - r * Math.cos((degrees * Math.PI) / 180)];
  const arc = (r) => `${at(r, -half)} A ${r} ${r} 0 ${+(half > 90)} 1 ${at(r, half)}`;
  const rings = [1 / 16, 1 / 4, 0.6].map((share) => +(far * share).toPrecision(1)).map((distance) => {
    const [x, y] = at(reach(distance), Math.min(half, 90));
    return [svg("path", { class: "ring", d: "M " + arc(reach(distance)) }), svg("text", { x: x + 9, y: y + 11 }, distance)];
  });
  const objects = types.map((type, rank) => pairsOf(places[rank]).map(([distance, degrees]) => {
    const [[cx, cy], [fill, r]] = [at(reach(distance), degrees), look(type, rank)];
    return svg("circle", { class: "object", cx, cy, r, style: "fill:" + fill }, svg("title", {}, `${type}: ${distance}, ${degrees}°`));
  }));
  const seen = types.map((type, rank) => `${places[rank].length / 2} ${type}`).join(", ");
  return svg("svg", { class: "view", viewBox: "0 0 400 260", role: "img", "aria-label": "In view: " + seen },
    svg("path", { class: "field", d: `M 200 ${top} L ${arc(radius)} Z` }), rings,
    svg("path", { class: "self", d: `M 200 ${top - 7} l 5 12 -5 -3 -5 3 Z` }), objects.reverse());
}

function views(detail, titles) {
  const scale = extent(detail.pasts), figures = html("div", { class: "pair" });
  const show = (back) => {
    buttons.forEach((each, place) => each.setAttribute("aria-pressed", place === back));
    figures.replaceChildren(...detail.pasts.map((past, side) => saveable(html("figure", {},
      html("figcaption", {}, `${titles[side]} → ${past[back]?.[0] ?? "not yet begun"}`),
      back < past.length && fieldOfView(detail.types, past[back][2], scale)), "the field of view")));
  };
  const buttons = detail.pasts[0].map((_, back) => button(backText(back), () => show(back)));
  const key = detail.types.map((type, rank) =>
    html("li", {}, html("i", { class: "swatch dot", style: "--colour:" + look(type, rank)[0] }), type));
  show(0);
  const bar = html("div", { class: "bar" }, html("ul", { class: "legend" }, key), html("div", { class: "buttons" }, buttons));
  return [figures, bar];
}
