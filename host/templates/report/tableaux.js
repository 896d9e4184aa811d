// The page reads well without this. It finds, sorts and unfolds tableaux, and fits them to paper.
const [list, find, order, fold, found] = ["list", "find", "order", "fold", "found"].map((id) => document.getElementById(id));
const tableaux = [...list.children];
const shown = () => tableaux.filter((tableau) => !tableau.hidden);

const decomposed = (text) => text.toLowerCase().normalize("NFD").replaceAll("ɡ", "g");
const withoutProsody = (text) => text.replace(/[.·ˈˌ'’\s-]/gu, "");

/** Whether `form` holds `query`. Boundaries and stress never count, and other marks only if the query has them. */
function matches(form, query) {
  const wanted = withoutProsody(query);
  const letters = withoutProsody(form).replace(/[^\p{Ll}\p{Lo}]/gu, (mark) => (wanted.includes(mark) ? mark : ""));
  return form.includes(query) || (wanted !== "" && letters.includes(wanted));
}

function filter() {
  const query = decomposed(find.value.trim());
  for (const tableau of tableaux) {
    const forms = [...tableau.querySelectorAll(".form bdi")];
    tableau.hidden = !forms.some((form) => matches(decomposed(form.textContent), query));
  }
  found.value = query ? `${shown().length} of ${tableaux.length} hold “${find.value.trim()}”` : "";
  labelFold();
}

function sort() {
  const key = ({ dataset }) => (order.value === "error" ? -dataset.error : +dataset.number);
  const sorted = [...tableaux].sort((one, other) => key(one) - key(other));
  if (sorted.some((tableau, place) => tableau !== list.children[place])) list.append(...sorted);
}

const areAllOpen = () => shown().every((tableau) => tableau.open);
const labelFold = () => (fold.textContent = areAllOpen() ? "Fold all" : "Unfold all");

/** Opens the tableau that a link leads to, and ends a search that hides it. */
function reveal(hash) {
  const tableau = tableaux.find(({ id }) => hash === `#${id}`);
  if (!tableau) return;
  tableau.open = true;
  if (tableau.hidden) find.value = "";
  filter();
}

/** Keeps the controls and the folds in this entry of the history, for Back and Reload. */
function remember() {
  history.replaceState({ find: find.value, order: order.value, open: tableaux.map(({ open }) => open) }, "");
}

function restore() {
  const { state } = history;
  if (state?.open?.length !== tableaux.length) return reveal(location.hash);
  [find.value, order.value] = [state.find, state.order];
  tableaux.forEach((tableau, index) => (tableau.open = state.open[index]));
  filter();
  sort();
}

if (find) {
  find.parentElement.hidden = false;
  find.oninput = filter;
  order.onchange = sort;
  fold.onclick = () => {
    const open = !areAllOpen();
    for (const tableau of tableaux) tableau.open = open;
    labelFold();
  };
  list.addEventListener("toggle", labelFold, true);
  addEventListener("click", ({ target }) => reveal(target.closest("a")?.getAttribute("href")));
  // After the event's own action, so that a link's new entry gets the new state.
  for (const kind of ["input", "change", "click"]) addEventListener(kind, () => setTimeout(remember));
  addEventListener("popstate", restore);
  restore();
}

/** The width, in ems, past which a printed tableau's type would fall below about 6 points. */
const WIDEST = 85;

/** Copies of `table` that fit on paper. Each has the candidates and some of the other columns, and its width in ems. */
function panels(table) {
  const em = parseFloat(getComputedStyle(table).fontSize);
  const widths = [...table.rows[0].cells].map((cell) => cell.getBoundingClientRect().width / em);
  const count = Math.ceil((table.offsetWidth / em - widths[0]) / Math.max(WIDEST - widths[0], WIDEST / 2));
  const [share, firstResult] = [(table.offsetWidth / em - widths[0]) / count, table.querySelector(".total").cellIndex];
  const runs = [{ columns: [0], ems: widths[0] }];
  for (let column = 1; column < widths.length; column++) {
    // The columns of results stay together.
    if (runs.at(-1).ems - widths[0] >= share && column <= firstResult) runs.push({ columns: [0], ems: widths[0] });
    runs.at(-1).columns.push(column);
    runs.at(-1).ems += widths[column];
  }
  return runs.map(({ columns, ems }) => {
    const panel = table.cloneNode(true);
    for (const row of [panel.querySelector("colgroup"), ...panel.rows]) {
      row.replaceChildren(...[...row.children].filter((_, column) => columns.includes(column)));
    }
    panel.classList.add("panel");
    panel.style.cssText = `--ems: ${ems}; --columns: ${columns.length}`;
    return panel;
  });
}

let folded = [];
addEventListener("beforeprint", () => {
  folded = [...folded, ...document.querySelectorAll("details:not([open])")];
  for (const details of folded) details.open = true;
  const tables = [...list.querySelectorAll("details:not([hidden]) .tableau:only-child")];
  // All are measured before any is added, so that the page is laid out once.
  tables.map(panels).forEach((copies, index) => tables[index].after(...copies));
});
addEventListener("afterprint", () => {
  for (const details of folded.splice(0)) details.open = false;
  for (const panel of list.querySelectorAll(".panel")) panel.remove();
});
