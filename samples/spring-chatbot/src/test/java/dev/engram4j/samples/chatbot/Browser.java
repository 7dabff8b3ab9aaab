package dev.engram4j.samples.chatbot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Assumptions;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** The chat page in headless Chromium, as a person would use it. */
final class Browser implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final ChromeDriver driver;

  private Browser(File browser, File chromedriver) {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(browser)
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-dev-shm-usage",
                "--disable-background-networking",
                "--disable-component-update",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--window-size=1180,720");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    // With both programs named, Selenium downloads nothing.
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder().usingDriverExecutable(chromedriver).build(), options);
    driver.manage().timeouts().implicitlyWait(PATIENCE);
  }

  /** Starts the browser, or skips the test if there is none and none is required. */
  static Browser start() {
    Optional<File> browser = onPath("chromium", "chromium-browser", "google-chrome");
    Optional<File> chromedriver = onPath("chromedriver");
    if (browser.isPresent() && chromedriver.isPresent()) {
      return new Browser(browser.get(), chromedriver.get());
    }
    String reason = "The browser test needs chromium and chromedriver on the PATH.";
    if (Boolean.parseBoolean(System.getenv("ENGRAM4J_REQUIRE_SERVERS"))) {
      throw new AssertionError(reason);
    }
    System.err.println("Skipped: " + reason);
    return Assumptions.abort(reason);
  }

  /** Opens the page as a visitor who has never been there. */
  void open(int port) {
    driver.manage().deleteAllCookies();
    driver.get("http://127.0.0.1:" + port);
    find(".welcome");
  }

  /** Sends a message and returns the whole answer. */
  String say(String text) {
    find("#text").sendKeys(text, Keys.ENTER);
    find("#send:enabled");
    return find(".answer:last-of-type").getText();
  }

  void signIn(String name) {
    click("#user option[value=other]");
    answerDialog(name);
    eventually(() -> assertThat(textOf(".welcome h2")).endsWith(name));
  }

  void answerDialog(String text) {
    find("dialog[open] textarea").clear();
    find("dialog[open] textarea").sendKeys(text, Keys.ENTER);
  }

  void click(String selector) {
    find(selector).click();
  }

  String textOf(String selector) {
    return find(selector).getText();
  }

  WebElement find(String selector) {
    return driver.findElement(By.cssSelector(selector));
  }

  void eventually(ThrowingRunnable assertion) {
    await().pollInSameThread().ignoreExceptions().atMost(PATIENCE).untilAsserted(assertion);
  }

  void photograph(String name) throws IOException {
    Files.write(Path.of("target", name + ".png"), driver.getScreenshotAs(OutputType.BYTES));
  }

  @Override
  public void close() {
    driver.quit();
  }

  private static Optional<File> onPath(String... names) {
    return Pattern.compile(File.pathSeparator)
        .splitAsStream(System.getenv("PATH"))
        .flatMap(folder -> Stream.of(names).map(name -> new File(folder, name)))
        .filter(File::canExecute)
        .findFirst();
  }
}
