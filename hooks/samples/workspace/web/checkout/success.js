export const planIsActive = async () => (await (await fetch("/api/me")).json()).plan !== "free";
