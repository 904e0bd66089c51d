// Says so when the rows stop coming before their footer.
document.addEventListener("readystatechange", () => {
  const line = document.querySelector(".working");
  if (!line || document.querySelector("tfoot")) return;
  line.className = "notice bad";
  line.firstElementChild.textContent = "The check was stopped before its end.";
});
