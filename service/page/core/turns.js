export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

// Gives a function that runs each piece of work once the one before has ended.
export function oneAtATime() {
  let last = Promise.resolve();
  return (work) => {
    const result = last.then(work);
    last = result.catch(() => {});
    return result;
  };
}
