// Usage: node click.cjs CHROMIUM PAGES SCREENSHOTS
const assert = require("node:assert/strict");
const { chromium } = require("playwright-core");

const [executablePath, pages, screenshots] = process.argv.slice(2);

/** @param {import("playwright-core").Page} page */
async function useByKeyboard(page) {
  const summary = page.locator("#escalations summary").first();
  for (let presses = 0; !(await summary.evaluate((e) => e === document.activeElement)); presses++) {
    assert(presses < 20, "Tab does not reach the first escalation");
    await page.keyboard.press("Tab");
  }
  await page.keyboard.press("Enter");
  await page.locator("#escalations .added").first().waitFor();
}

/** @param {import("playwright-core").Page} page */
async function switchTheme(page) {
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const before = await background();
  await page.click("#theme");
  assert.notEqual(await background(), before);
  await page.click("#theme");
}

/** @param {import("playwright-core").Page} page */
async function findFixes(page) {
  const shown = page.locator("#fixes details:not([hidden])");
  if (await page.isVisible("#fixes .more")) {
    await page.click("#fixes .more");
    assert.equal(await shown.count(), 500);
  }
  await page.fill("#fixes input", "rangeint FILE7.go");
  assert.equal(await shown.count(), 1);
  await page.click("#read-first a");
  await page.locator("#examples details[open] .removed").waitFor();
}

async function main() {
  const browser = await chromium.launch({ executablePath });
  const faults = [];
  for (const name of ["hostile", "large"]) {
    for (const [width, colorScheme] of [[1200, "light"], [380, "dark"]]) {
      const page = await browser.newPage({ viewport: { width, height: 900 }, colorScheme });
      const url = `file://${pages}/${name}.html`;
      page.on("console", (message) => faults.push(message.text()));
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("dialog", (dialog) => faults.push("a dialog") && dialog.dismiss());
      page.on("request", (request) => request.url() === url || faults.push(request.url()));
      const devtools = await page.context().newCDPSession(page);
      await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
      await page.goto(url);
      const { metrics } = await devtools.send("Performance.getMetrics");
      console.log(`${name} at ${width}px loaded in ${metrics.find((m) => m.name === "TaskDuration").value.toFixed(2)} s of CPU`);
      await useByKeyboard(page);
      await switchTheme(page);
      await findFixes(page);
      for (const link of await page.locator("nav a").all()) await link.click();
      assert(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${name} scrolls sideways at ${width}`);
      await page.evaluate(() => scrollTo(0, 0));
      await page.screenshot({ path: `${screenshots}/${name}-${width}.png`, fullPage: name === "hostile" });
      await page.close();
    }
  }
  await browser.close();
  assert.deepEqual(faults, []);
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
