// Which side is ours, so that a flag means "against us". It stands in the address.
import { change } from "../core/address.js";
import { state } from "../core/state.js";
import { h } from "../vendor/preact.js";

export const ourNames = () => (state.address.party ?? "").split(";").map((name) => name.trim()).filter(Boolean);

export function OurSide() {
  const { party = "" } = state.address;
  return h("input", { key: party, id: "party", defaultValue: party, maxLength: 500, placeholder: "Our side", "aria-label": "Our side",
    title: "Our party's name or role. Put a semicolon between several. A flag then means: against us.",
    onChange: (event) => change({ party: event.target.value.trim() }, { replace: true }) });
}
