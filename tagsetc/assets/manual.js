// What every page of a manual does: the search box, the copy buttons, and the menu on a small screen.
"use strict";
(() => {
  const search = document.getElementById("search"), box = search.querySelector("input");
  search.addEventListener("submit", event => {
    event.preventDefault();
    location.href = `explorer.html#q=${encodeURIComponent(box.value)}`;
  });
  addEventListener("keydown", event => {
    if (event.key !== "/" || event.target.matches("input")) return;
    event.preventDefault();
    (document.getElementById("query") || box).select();
  });

  // The button stands after its tag.
  addEventListener("click", async ({ target }) => {
    if (!target.matches("button.copy")) return;
    const tag = target.previousElementSibling;
    getSelection().selectAllChildren(tag);
    await navigator.clipboard.writeText(tag.textContent);
    target.classList.add("done");
    setTimeout(() => target.classList.remove("done"), 1500);
  });

  // A large part of speech has several pages of tags, and a tag may have moved to another.
  const wanted = decodeURIComponent(location.hash.slice(1));
  if (wanted && document.getElementById("more-tags") && !document.getElementById(wanted)) {
    location.replace(`explorer.html#q=${encodeURIComponent(wanted)}`);
  }

  if (matchMedia("(max-width: 45em)").matches) document.getElementById("menu").open = false;
})();
