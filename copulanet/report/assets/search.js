// Finding a variable by part of its name, in any case and with or without accents.

const MOST_MATCHES = 12;

const folded = (text) => text.normalize("NFKD").replace(/\p{Diacritic}/gu, "").toLowerCase();

/** `choose` gets an index into the drawn names followed by the others. `preview` gets them all. */
function setUpSearch(choose, preview) {
  const [input, list] = [byId("search"), byId("matches")];
  const names = [...data.names, ...data.undrawn];
  const keys = names.map(folded);
  let [matches, active] = [[], 0];

  function find() {
    const typed = input.value.trim();
    const query = folded(typed);
    const rank = (j) => (names[j] === typed ? 0 : keys[j] === query ? 1 : keys[j].startsWith(query) ? 2 : 3);
    const all = query ? [...keys.keys()].filter((j) => keys[j].includes(query)) : [];
    all.sort((a, b) => rank(a) - rank(b) || alphabetical(names[a], names[b]));
    [matches, active] = [all.slice(0, MOST_MATCHES), 0];
    const more = all.length - matches.length;
    const remark = all.length ? more && `and ${count(more)} more` : "No variable has that name.";
    list.replaceChildren(
      ...matches.map((j, k) =>
        html("li", { id: `match-${k}`, role: "option", click: () => pick(j) }, html("bdi", {}, names[j])),
      ),
    );
    if (remark) list.append(html("li", { class: "aside", role: "presentation" }, remark));
    open(Boolean(query));
    preview(all);
  }

  function open(isOpen) {
    list.hidden = !isOpen;
    input.setAttribute("aria-expanded", isOpen);
    input.setAttribute("aria-activedescendant", isOpen && matches.length ? `match-${active}` : "");
    matches.forEach((_, k) => list.children[k].setAttribute("aria-selected", k === active));
  }

  function pick(j) {
    open(false);
    choose(j);
  }

  function key(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") open(false);
    if (!matches.length || event.isComposing) return;
    if (event.key === "Enter") pick(matches[active]);
    if (!step) return;
    event.preventDefault();
    active = (active + step + matches.length) % matches.length;
    open(true);
  }

  filled(input, { input: find, keydown: key, blur: () => open(false) }, []);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // Or the list would close first.
}
