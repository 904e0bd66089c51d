// Runs in a list's page. "advance" asks the page for more; "harvest" returns the HTML of results not yet returned.
// `own` is given for a front or section page, where only the list's own control may be clicked.
async ({ action, result, button, more, next, own, wait }) => {
  // A list that recycles its nodes shows fewer than this, and a page may read its last results to ask for more.
  const KEPT = 100;
  const LONGEST_RESULT = 200000;
  const NEAR = 300; // characters from a list to its control
  const ADJACENT = 40; // the same, for a control in unknown words
  const EMPTY_ANSWER = 100; // bytes
  const CONTROLS = "button, a, input[type=button], input[type=submit], [role=button], [class*=more i]";
  const HEADINGS = "h1, h2, h3, h4, h5, h6";
  const FURNITURE = "aside, footer:not(main *, section *), dialog, [role=dialog], [role=alertdialog], [role=menu]";
  const state = (window[Symbol.for("article_crawl")] ??= { seen: new Set(), bystanders: new Set(), spent: new WeakSet() });
  // Our observer is told together with the page's own. Those often read only the first of several changes.
  const noticed = (node) =>
    new Promise((resolve) => {
      const observer = new IntersectionObserver(() => resolve(observer.disconnect()));
      observer.observe(node);
      setTimeout(resolve, 3000);
    });
  const results = () => [...document.querySelectorAll(`:is(${result}, [data-late-item]):not([data-harvested]:empty)`)];
  const isShown = (node) => node.isConnected && node.checkVisibility({ visibilityProperty: true });
  const isReady = (node) => !node.matches(":disabled, .disabled, [aria-disabled=true], [aria-busy=true]");

  const isUsable = (node) => isReady(node) && !state.spent.has(node);
  const says = (pattern) => (node) =>
    [node.textContent, node.value, node.getAttribute("aria-label")].some((text) => pattern.test(label(text)));
  const isLink = (node) => node.matches("a[href]") && !/^\s*(#(?![/!].)|javascript:|$)/i.test(node.getAttribute("href"));
  const linksOf = (node) => [node, ...node.querySelectorAll("a[href]")].filter(isLink);
  const textOf = (node) => (node.innerText ?? node.textContent).trim();
  const namesOf = (node) =>
    [...node.attributes]
      .filter(({ name }) => /^(class|id|onclick|aria-label|title|(data|hx)-.*)$/.test(name))
      .map(({ name, value }) => `${name} ${name !== "onclick" && /^[/{]|:\/\//.test(value) ? "" : value.slice(0, 200)}`)
      .join(" ")
      .toLowerCase();

  function detectButton() {
    const last = results().at(-1);
    if (!last) return null;
    const candidates = [...document.querySelectorAll(CONTROLS)].filter(
      (node) =>
        last.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_FOLLOWING &&
        !last.contains(node) &&
        !node.closest("header, aside, body > footer, [role=menu], [aria-haspopup]:not([aria-haspopup=false])") &&
        !node.querySelector("button, a, input") &&
        !leadsElsewhere(node) &&
        isShown(node),
    );
    const isNamed = (node) => /(load|show)[-_]?more/i.test(`${node.className} ${node.id} ${node.dataset.testid}`);
    return candidates.find(says(new RegExp(more))) ?? candidates.find(isNamed) ?? candidates.find(says(new RegExp(next)));
  }

  // The controls that follow each list, before anything else begins. `isLone`: little but it stands there.
  function controlsBelow() {
    const barred = new RegExp(own.barred);
    const items = new Set(results().filter((node) => linksOf(node).some((link) => !says(new RegExp(more))(link))));
    const ends = new Map([...items].map((node) => [node.parentElement, node]));
    const found = [];
    const isControl = (node) =>
      node.matches(`${CONTROLS}, [onclick]`) || (textOf(node) && getComputedStyle(node).cursor === "pointer");
    const isOtherBox = (node) =>
      node.matches(FURNITURE) ||
      barred.test(`${node.getAttribute("class")} ${node.id}`.toLowerCase()) ||
      node.querySelector(`${HEADINGS}, textarea, input:not([type=hidden], [type=submit], [type=button])`) ||
      getComputedStyle(node).position === "fixed";
    for (const end of ends.values()) {
      let distance = 0;
      for (const box of boxesAfter(end)) {
        if (items.has(box) || box.matches?.(HEADINGS) || distance > NEAR) break;
        if (box.nodeType === Node.TEXT_NODE) distance += textOf(box).length;
        if (box.nodeType !== Node.ELEMENT_NODE || !box.getClientRects().length) continue;
        if ([...box.querySelectorAll(`${result}, [data-late-item]`)].some((node) => items.has(node))) break;
        if (isOtherBox(box)) continue;
        const controls = [box, ...box.querySelectorAll("*")].filter(
          (node) => isControl(node) && !node.querySelector("button, a, input") && isShown(node),
        );
        const outermost = controls.filter((node) => !controls.some((other) => other !== node && other.contains(node)));
        distance += outermost.reduce((rest, node) => rest - textOf(node).length, textOf(box).length);
        for (const node of distance > NEAR ? [] : outermost) {
          const words = `${namesOf(node)} ${node.value ?? ""} ${textOf(box)}`.toLowerCase();
          const opens = node.closest(`${FURNITURE}, [aria-haspopup]:not([aria-haspopup=false]), [popovertarget]`);
          if (barred.test(words) || opens) continue;
          if (isLink(node) && node.href !== location.href && !new RegExp(own.loader).test(namesOf(node))) continue;
          const isPlain = !isLink(node) && !node.closest("form") && !node.matches("[aria-expanded], [aria-pressed]");
          found.push({ node, isLone: isPlain && outermost.length === 1 && distance <= ADJACENT });
        }
        distance += outermost.length && ADJACENT + 1;
      }
    }
    return found;
  }

  function* boxesAfter(node) {
    for (; node && node !== document.body; node = node.parentElement) {
      for (let box = node.nextSibling; box; box = box.nextSibling) yield box;
    }
  }

  function detectOwnButton() {
    const below = controlsBelow();
    const nodes = below.map(({ node }) => node);
    const isNamed = (node) => new RegExp(own.named).test(namesOf(node));
    const isProven = (node) => label(node.textContent) === state.proven;
    const known = [says(new RegExp(more)), isNamed, says(new RegExp(next)), isProven].flatMap((is) => nodes.filter(is));
    // A button that stood there while scrolling brought more is for something else.
    const lone = below.find(({ node, isLone }) => isLone && isReady(node) && !state.bystanders.has(label(node.textContent)));
    state.guess = known.length ? null : lone?.node;
    return known.find(isUsable) ?? known[0] ?? (own.mayGuess ? state.guess : null);
  }

  // Later batches may have other markup than the first, or join another list of the page.
  function markLateItems() {
    const isFirst = !state.links;
    state.links ??= new Set();
    for (const link of document.querySelectorAll("a[href]")) {
      if (state.links.has(link.href)) continue;
      state.links.add(link.href);
      if (isFirst || !isLink(link) || link.host !== location.host || link.closest(`${result}, [data-late-item]`)) continue;
      if (link.closest(`${FURNITURE}, nav`) || says(new RegExp(`${more}|${next}`))(link)) continue;
      const item = link.closest("li, article, tr");
      (item && !item.querySelector(`${result}, [data-late-item]`) ? item : link).dataset.lateItem = "";
    }
  }

  // Whether the site has answered the latest click, and with next to nothing.
  function isDrained() {
    const isEmpty = (entry) => [200, 204].includes(entry.responseStatus) && entry.decodedBodySize <= EMPTY_ANSWER;
    const answers = performance
      .getEntriesByType("resource")
      .filter((entry) => ["fetch", "xmlhttprequest"].includes(entry.initiatorType) && entry.responseStatus);
    return Boolean(state.clicked) && answers.length > 0 && answers.every(isEmpty);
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
    if (!own) return (state.button = known ?? detectButton());
    // The page may have given the node another job, such as "Subscribe for more".
    const kept = known && !new RegExp(own.barred).test(label(known.textContent)) ? known : null;
    return (state.button = kept && isUsable(kept) ? kept : (detectOwnButton() ?? kept));
  }

  async function scroll() {
    const last = results().at(-1);
    if (!last) return;
    // With the list pruned, its end might never leave the screen, and so never come into view again.
    state.spaced?.style.removeProperty("margin-top");
    (state.spaced = last).style.setProperty("margin-top", "300vh");
    // An empty mark at the very end of a page may lie a fraction of a pixel beyond where it can be scrolled.
    document.documentElement.style.setProperty("padding-bottom", "2px");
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
    if (own) markLateItems();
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
    if (own && fresh.length) {
      if (state.clicked) [state.proven, state.clicked.hasGiven] = [state.clicked.label, true];
      else if (state.guess) state.bystanders.add(label(state.guess.textContent));
    }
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
    const hasButton = offersMore && isReady(found);
    return { fresh, offersMore, hasButton, hasGuess: Boolean(state.guess), isDrained: isDrained(), base: document.baseURI };
  }
  const fresh = harvest(); // the rest of a batch, or a late one
  if (fresh.length) return { fresh, isClicked: false };
  if (own && isDrained() && !state.clicked.hasGiven) state.spent.add(state.clicked.node); // another list may have more
  const found = findButton();
  const isClicked = Boolean(found && isReady(found));
  state.clicked = isClicked ? { node: found, label: label(found.textContent) } : null;
  if (isClicked && own) performance.clearResourceTimings();
  if (isClicked) found.click();
  else await scroll();
  return { fresh, isClicked };
}
