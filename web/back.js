// Makes a phone's Back close a sheet or a dialog. While one is open, the browser's history has an entry for it.

let isWanted = false;
/** The page is taking its entry away, which the browser reports as it does the user's own Back. */
let isRemoving = false;

const hasEntry = () => history.state?.isCovered === true;

/** @param {boolean} wanted */
export function catchBack(wanted) {
  isWanted = wanted;
  if (isRemoving || isWanted === hasEntry()) return;
  if (isWanted) return history.pushState({ isCovered: true }, "");
  isRemoving = true;
  history.back();
}

/** @param {() => void} close */
export function listenForBack(close) {
  addEventListener("popstate", () => {
    if (!isRemoving) return isWanted && close();
    isRemoving = false;
    catchBack(isWanted);
  });
}
