// The page reads well without this. It only finds, sorts and unfolds tableaux.
const [list, find, order, fold, found] = ["list", "find", "order", "fold", "found"].map((id) => document.getElementById(id));
const tableaux = [...list.children];
const plain = (text) => text.normalize().toLowerCase();

function filter() {
  const wanted = plain(find.value.trim());
  for (const tableau of tableaux) {
    const forms = [...tableau.querySelectorAll(".form bdi")];
    tableau.hidden = !forms.some((form) => plain(form.textContent).includes(wanted));
  }
  found.value = wanted ? `${tableaux.filter((tableau) => !tableau.hidden).length} of ${tableaux.length}` : "";
}

function reveal(hash) {
  const tableau = tableaux.find(({ id }) => hash === `#${id}`);
  if (tableau) Object.assign(tableau, { hidden: false, open: true });
}

if (find) {
  find.parentElement.hidden = false;
  find.oninput = filter;
  order.onchange = () => {
    const key = ({ dataset }) => (order.value === "error" ? -dataset.error : +dataset.number);
    list.append(...[...tableaux].sort((one, other) => key(one) - key(other)));
  };
  fold.onclick = () => {
    const open = fold.textContent === "Unfold all";
    for (const tableau of tableaux) tableau.open = open;
    fold.textContent = open ? "Fold all" : "Unfold all";
  };
}
addEventListener("click", ({ target }) => reveal(target.closest("a")?.getAttribute("href")));
reveal(location.hash);
