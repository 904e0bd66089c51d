// Runs in a search page. "advance" asks the page for more; "harvest" returns the HTML of results not yet returned.
async ({ action, result, button, more, next, wait }) => {
  // A list that recycles its nodes shows fewer than this, and a page may read its last results to ask for more.
  const KEPT = 100;
  const LONGEST_RESULT = 200000;
  const state = (window[Symbol.for("article_crawl")] ??= { seen: new Set(), button: null, spaced: null });
  // Our observer is told together with the page's own. Those often read only the first of several changes.
  const noticed = (node) =>
    new Promise((resolve) => {
      const observer = new IntersectionObserver(() => resolve(observer.disconnect()));
      observer.observe(node);
      setTimeout(resolve, 3000);
    });
  const results = () => [...document.querySelectorAll(`:is(${result}):not([data-harvested]:empty)`)];
  const isShown = (node) => node.isConnected && node.checkVisibility({ visibilityProperty: true });
  const isReady = (node) => !node.matches(":disabled, .disabled, [aria-disabled=true], [aria-busy=true]");

  function detectButton() {
    const last = results().at(-1);
    if (!last) return null;
    const candidates = [
      ...document.querySelectorAll("button, a, input[type=button], input[type=submit], [role=button], [class*=more i]"),
    ].filter(
      (node) =>
        last.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_FOLLOWING &&
        !last.contains(node) &&
        !node.closest("header, aside, body > footer, [role=menu], [aria-haspopup]:not([aria-haspopup=false])") &&
        !node.querySelector("button, a, input") &&
        !leadsElsewhere(node) &&
        isShown(node),
    );
    const says = (pattern) => (node) =>
      [node.textContent, node.value, node.getAttribute("aria-label")].some((text) => pattern.test(label(text)));
    const isNamed = (node) => /(load|show)[-_]?more/i.test(`${node.className} ${node.id} ${node.dataset.testid}`);
    return candidates.find(says(new RegExp(more))) ?? candidates.find(isNamed) ?? candidates.find(says(new RegExp(next)));
  }

  // "More news" in a footer is a link to a section. The next page of a search keeps its path or its query.
  function leadsElsewhere(node) {
    if (!node.matches("a[href]") || !node.protocol?.startsWith("http")) return false;
    return !node.search && !node.pathname.startsWith(location.pathname);
  }

  function label(text) {
    return String(text ?? "").toLowerCase().replace(/\(.*\)/, "").replace(/\s+/g, " ")
      .replace(/^[^\p{L}]+|[^\p{L}\p{M}]+$/gu, "");
  }

  function findButton() {
    if (button) return [...document.querySelectorAll(button)].findLast(isShown);
    // Once known, it stays the button while it reads "Loading".
    const known = state.button && isShown(state.button) ? state.button : null;
    return (state.button = known ?? detectButton());
  }

  async function scroll() {
    const last = results().at(-1);
    if (!last) return;
    // With the list pruned, its end might never leave the screen, and so never come into view again.
    state.spaced?.style.removeProperty("margin-top");
    (state.spaced = last).style.setProperty("margin-top", "300vh");
    const boxes = [];
    for (let box = last.parentElement; box; box = box.parentElement) boxes.push(box);
    for (const move of [
      () => boxes.forEach((box) => box.scrollTo({ top: 0, behavior: "instant" })),
      () => last.scrollIntoView({ behavior: "instant" }),
      () => boxes.forEach((box) => box.scrollTo({ top: box.scrollHeight, behavior: "instant" })),
    ]) {
      move();
      await noticed(document.body);
    }
  }

  // The node stays, as the page's framework may hold on to it and to its children.
  function prune(node) {
    node.replaceChildren();
    node.removeChild = node.insertBefore = (child) => child;
    node.dataset.harvested = "";
    node.style.setProperty("display", "none", "important");
  }

  function harvest() {
    const nodes = results();
    const fresh = [];
    nodes.forEach((node, index) => {
      const links = node.matches("a[href]") ? [node] : [...node.querySelectorAll("a[href]")];
      const key = links.map((link) => link.getAttribute("href")).join(" ");
      if (key && !state.seen.has(key)) {
        state.seen.add(key);
        fresh.push(node.outerHTML.slice(0, LONGEST_RESULT));
      } else if (key && index < nodes.length - KEPT) {
        prune(node);
      }
    });
    return fresh;
  }

  function harvestSoon() {
    return new Promise((resolve) => {
      const look = (isLast) => {
        const fresh = harvest();
        if (!fresh.length && !isLast) return;
        observer.disconnect();
        clearTimeout(timer);
        resolve(fresh);
      };
      const observer = new MutationObserver(() => look(false));
      const timer = setTimeout(look, wait, true);
      observer.observe(document, { childList: true, subtree: true, attributeFilter: ["href"] });
      look(false);
    });
  }

  if (action === "harvest") {
    const fresh = await harvestSoon();
    const found = fresh.length ? null : findButton();
    const offersMore = Boolean(found) && !/\bno more\b|\bkeine weiteren\b/.test(label(found.textContent));
    return { fresh, offersMore, hasButton: offersMore && isReady(found) };
  }
  const fresh = harvest(); // the rest of a batch, or a late one
  if (fresh.length) return { fresh, isClicked: false };
  const found = findButton();
  const isClicked = Boolean(found && isReady(found));
  if (isClicked) found.click();
  else await scroll();
  return { fresh, isClicked };
}
