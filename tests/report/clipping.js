// What a reader would find wrong with the layout of the page in `view`, as sentences.
function faultsOf(view) {
  const page = view.document, faults = [], drawn = [];
  page.querySelectorAll("details").forEach(details => (details.open = true));
  if (page.documentElement.scrollWidth > view.innerWidth) faults.push("the page scrolls sideways");

  const texts = page.createTreeWalker(page.body, NodeFilter.SHOW_TEXT);
  for (let node; (node = texts.nextNode()); ) {
    const text = node.data.trim(), element = node.parentElement, range = page.createRange();
    const size = parseFloat(view.getComputedStyle(element).fontSize);
    range.selectNodeContents(node);
    const lines = [...range.getClientRects()].filter(line => line.width > 1);
    if (!text || !size || !lines.length) continue;
    const frame = element.closest(".panels > div, figure, details, nav, main");
    const room = frame.getBoundingClientRect();
    if (size < 10) faults.push(`tiny: ${text}`);
    if (lines.some(line => line.left < room.left - 2 || line.right > room.right + 2))
      faults.push(`outside its figure: ${text}`);
    if (/^[−\d.,%-]+$/.test(text) && lines.some(line => line.top !== lines[0].top))
      faults.push(`broken across lines: ${text}`);
    for (let box = element; box !== page.body; box = box.parentElement)
      if (view.getComputedStyle(box).overflowX !== "visible" && box.scrollWidth > box.clientWidth)
        faults.push(`clipped: ${text}`);
    for (const line of lines) drawn.push({ text, node, line });
  }

  drawn.sort((a, b) => a.line.top - b.line.top);
  drawn.forEach((a, at) => {
    for (const b of drawn.slice(at + 1, at + 80)) {
      const shared = Math.min(a.line.right, b.line.right) - Math.max(a.line.left, b.line.left);
      if (a.node !== b.node && shared > 1 && b.line.top < a.line.bottom - 4)
        faults.push(`overlapping: ${a.text} and ${b.text}`);
    }
  });

  const contents = page.querySelector("nav");
  for (const link of contents.offsetHeight ? page.querySelectorAll("a") : []) {
    const target = page.getElementById(link.getAttribute("href").slice(1));
    target.scrollIntoView();
    const bar = contents.getBoundingClientRect(), place = target.getBoundingClientRect();
    if (Math.abs(bar.top) > 1) faults.push(`the contents are out of view at ${target.id}`);
    if (place.top < bar.bottom && place.left < bar.right - 1) faults.push(`covered: ${target.id}`);
  }
  return [...new Set(faults)];
}

onload = () => {
  const frames = [...document.querySelectorAll("iframe")];
  const found = frames.map(frame => [frame.name, faultsOf(frame.contentWindow)]);
  document.body.textContent = encodeURIComponent(JSON.stringify(Object.fromEntries(found)));
};
