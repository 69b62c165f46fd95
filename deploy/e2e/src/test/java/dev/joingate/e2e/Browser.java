package dev.joingate.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.fixture.Wait;
import dev.joingate.fixture.programs.Program;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium, with nothing that would reach out by itself. */
final class Browser implements AutoCloseable {
  private final ChromeDriver driver;
  private final Path screenshots;

  Browser(Path screenshots) {
    this.screenshots = screenshots;
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(Program.CHROMIUM.path().toFile())
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--no-proxy-server",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--disable-dev-shm-usage",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.*",
                "--window-size=1280,940");
    if (System.getProperty("user.name").equals("root")) {
      // Chromium's sandbox does not start for root.
      options.addArguments("--no-sandbox");
    }
    File program = Program.CHROMEDRIVER.path().toFile();
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder().usingDriverExecutable(program).build(), options);
  }

  void open(URI page) {
    driver.get(page.toString());
  }

  /** The visible text of the element, or nothing. */
  String text(String selector) {
    return (String)
        driver.executeScript(
            "const found = document.querySelector(arguments[0]); return found?.checkVisibility() ?"
                + " found.innerText : ''",
            selector);
  }

  void awaitText(String selector, String... parts) {
    Wait.until(selector).untilAsserted(() -> assertThat(text(selector)).contains(parts));
  }

  Object evaluate(String expression) {
    return driver.executeScript("return " + expression);
  }

  /** Whether anything has to be scrolled sideways on a screen of that many pixels. */
  boolean scrollsSidewaysAt(int width) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", 800, "deviceScaleFactor", 1, "mobile", false));
    Object scrolls =
        evaluate(
            "[...document.querySelectorAll('html, .scroll')].some(one => one.scrollWidth >"
                + " one.clientWidth)");
    driver.executeCdpCommand("Emulation.clearDeviceMetricsOverride", Map.of());
    return (Boolean) scrolls;
  }

  List<String> consoleErrors() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .toList();
  }

  /** Saves the page in a colour scheme, and gives its background there. */
  String screenshot(String name, String scheme) throws IOException {
    driver.executeCdpCommand(
        "Emulation.setEmulatedMedia",
        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
    Files.write(
        screenshots.resolve(name + "-" + scheme + ".png"),
        driver.getScreenshotAs(OutputType.BYTES));
    return (String) evaluate("getComputedStyle(document.body).backgroundColor");
  }

  @Override
  public void close() {
    driver.quit();
  }
}
