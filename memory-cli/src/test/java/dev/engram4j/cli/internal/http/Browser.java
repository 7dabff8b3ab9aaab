package dev.engram4j.cli.internal.http;

import static dev.engram4j.testing.Patiently.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.testing.Prerequisites;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;

/** Headless Chromium, which is found on the PATH with its driver. Elements are named in CSS. */
record Browser(ChromeDriver driver) implements AutoCloseable {

  /** Starts one that downloads to a folder, or skips the calling test if none is installed. */
  static Browser start(Path folder) {
    Optional<File> chromium = onPath("chromium", "chromium-browser", "google-chrome");
    Optional<File> driver = onPath("chromedriver");
    Prerequisites.require(
        chromium.isPresent() && driver.isPresent(), "chromium and chromedriver on the PATH.");
    var options =
        new ChromeOptions()
            .setBinary(chromium.orElseThrow())
            .addArguments(
                "--headless",
                "--hide-scrollbars",
                "--disable-gpu",
                "--disable-quic",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--no-first-run",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
            .setExperimentalOption(
                "prefs", Map.of("download.default_directory", folder.toString()));
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    var service =
        new ChromeDriverService.Builder()
            .usingDriverExecutable(driver.orElseThrow())
            .withTimeout(Duration.ofMinutes(1));
    return new Browser(new ChromeDriver(service.build(), options));
  }

  void resize(int width, int height) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
  }

  /** Waits until the elements have exactly these texts. */
  void shows(String selector, String... expected) {
    eventually(() -> assertThat(texts(selector)).containsExactly(expected));
  }

  /** Scrolls first, since the driver's own scrolling can leave an element under the header. */
  void click(String selector) {
    eventually(
        () -> {
          WebElement element = find(selector);
          driver.executeScript("arguments[0].scrollIntoView({block: 'nearest'});", element);
          element.click();
        });
  }

  /** Replaces the text of a field. */
  void type(String selector, CharSequence... keys) {
    eventually(() -> find(selector).clear());
    find(selector).sendKeys(keys);
  }

  /** Sends keys to whatever has the focus. */
  void press(CharSequence... keys) {
    new Actions(driver).sendKeys(keys).perform();
  }

  WebElement focused() {
    return driver.switchTo().activeElement();
  }

  WebElement find(String selector) {
    return driver.findElement(By.cssSelector(selector));
  }

  List<WebElement> findAll(String selector) {
    return driver.findElements(By.cssSelector(selector));
  }

  List<String> texts(String selector) {
    return findAll(selector).stream().map(WebElement::getText).toList();
  }

  /** Returns whether an element is wholly within the window, and nothing covers its middle. */
  boolean isInView(String selector) {
    return (Boolean)
        driver.executeScript(
            """
            const element = arguments[0], box = element.getBoundingClientRect();
            return box.top >= 0 && box.left >= 0 && box.bottom <= innerHeight && box.right <= innerWidth
              && element.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
            """,
            find(selector));
  }

  boolean scrollsSideways() {
    return (Boolean)
        driver.executeScript(
            "const page = document.documentElement; return page.scrollWidth > page.clientWidth;");
  }

  /** Saves a picture of the window in target/screenshots. */
  void screenshot(String name) throws IOException {
    Path folder = Files.createDirectories(Path.of("target", "screenshots"));
    Files.write(folder.resolve(name + ".png"), driver.getScreenshotAs(OutputType.BYTES));
  }

  @Override
  public void close() {
    driver.quit();
  }

  static void eventually(ThrowingRunnable assertion) {
    await().pollInSameThread().ignoreExceptions().untilAsserted(assertion);
  }

  private static Optional<File> onPath(String... names) {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
        .flatMap(directory -> Arrays.stream(names).map(name -> new File(directory, name)))
        .filter(File::canExecute)
        .findFirst();
  }
}
