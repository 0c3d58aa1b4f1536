// A table can be dropped or pasted anywhere. On the Predict screen it holds new rows.
(() => {
  const take = (file) => selector.upload(file, document.body.dataset.screen === "predict" ? "predict_file" : "open_source");
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");

  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  addEventListener("dragleave", (event) => event.relatedTarget || document.body.classList.remove("dropping"));
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.remove("dropping");
    take(event.dataTransfer.files[0]);
  });
  addEventListener("paste", (event) => {
    if (event.target.matches?.("input[type=text], input[type=search]")) return;
    // A spreadsheet copies a picture of its cells too, so text comes first.
    const text = event.clipboardData.getData("text/plain");
    const file = text.trim().includes("\n") ? new File([text], "Pasted cells") : event.clipboardData.files[0];
    if (file) take(file);
  });
})();
