import axeCore from "axe-core";

/** Text matches the whole accessible name; a pattern may match a part. */
export type Name = string | RegExp;

declare const axe: typeof axeCore & {
  commons: {
    aria: { getRole(element: Element): string | null };
    dom: { isVisibleToScreenReaders(element: Element): boolean };
  };
};

/** axe-core both audits the page and computes roles and names for the finders. */
async function loadAxe(browser: WebdriverIO.Browser) {
  if (await browser.execute(() => !("axe" in window))) await browser.execute(`${axeCore.source}; return null;`);
}

/** The role `field` stands for any control that takes a value. */
export async function queryByRole(browser: WebdriverIO.Browser, role: string, name?: Name, root?: WebdriverIO.Element) {
  await loadAxe(browser);
  const pattern = typeof name === "string" ? new RegExp(`^${name.replace(/[^\w\s]/g, "\\$&")}$`) : (name ?? /^/);
  const found = await browser.execute(
    (role, source, flags, root) => {
      const roles = role === "field" ? ["textbox", "searchbox", "spinbutton", "combobox"] : [role];
      const pattern = new RegExp(source, flags);
      axe.setup(document);
      try {
        return [...((root as unknown as Element | null) ?? document).querySelectorAll("*")].filter(
          (element) =>
            roles.includes(axe.commons.aria.getRole(element) ?? "") &&
            axe.commons.dom.isVisibleToScreenReaders(element) &&
            pattern.test(axe.commons.text.accessibleText(element).replace(/\s+/g, " ").trim()),
        );
      } finally {
        axe.teardown();
      }
    },
    role,
    pattern.source,
    pattern.flags,
    root ?? null,
  );
  return Promise.all(found.map((element) => browser.$(element as unknown as HTMLElement).getElement()));
}

/** One line for each element that breaks a WCAG 2.1 A or AA rule. */
export async function audit(browser: WebdriverIO.Browser) {
  await loadAxe(browser);
  return browser.execute(async () => {
    const { violations } = await axe.run(document, { runOnly: ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"] });
    return violations.flatMap((rule) =>
      rule.nodes.map((node) => `${rule.id}: ${node.html.slice(0, 160)} ${node.failureSummary ?? ""}`),
    );
  });
}
