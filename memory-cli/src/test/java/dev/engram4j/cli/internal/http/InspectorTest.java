package dev.engram4j.cli.internal.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** Drives the page in headless Chromium, which it finds on the PATH with its driver. */
class InspectorTest {
  private static final MemoryScope ANN = MemoryScope.user("ann");

  @TempDir static Path folder;
  private static TestServer server;
  private static ChromeDriver browser;

  @BeforeAll
  static void start() throws IOException {
    Optional<File> chromium = onPath("chromium", "chromium-browser", "google-chrome");
    Optional<File> driver = onPath("chromedriver");
    if (!Boolean.parseBoolean(System.getenv("ENGRAM4J_REQUIRE_SERVERS"))
        && (chromium.isEmpty() || driver.isEmpty())) {
      System.err.println("Skipping the inspector's tests: they need chromium and chromedriver.");
      return;
    }
    var options =
        new ChromeOptions()
            .setBinary(
                chromium.orElseThrow(() -> new AssertionError("chromium is not on the PATH")))
            .addArguments(
                "--headless",
                "--window-size=1280,900",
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
            .usingDriverExecutable(
                driver.orElseThrow(() -> new AssertionError("chromedriver is not on the PATH")))
            .withTimeout(Duration.ofMinutes(1));
    server = new TestServer(folder);
    browser = new ChromeDriver(service.build(), options);
  }

  @AfterAll
  static void stop() {
    if (browser != null) {
      browser.quit();
    }
    if (server != null) {
      server.close();
    }
  }

  @BeforeEach
  void rememberTwoEmails() {
    assumeTrue(browser != null, "needs chromium and chromedriver on the PATH");
    server.memory.eraseOwner(ANN);
    server.memory.record(ANN.conversation("monday"), "My email is old@example.org.", "Noted.");
    server.memory.record(ANN.conversation("friday"), "My email is new@example.org.", "Updated.");
  }

  @Test
  void factsShowTheirHistoryAndSources() {
    open(TestServer.ANN);

    shows(".fact > .text", "new@example.org", "old@example.org");
    shows(".fact.ended .tag", "superseded");
    click(".fact summary");
    shows(".source .text", "My email is new@example.org.");
    assertThat(browser.getCurrentUrl()).doesNotContain("token");

    browser.navigate().refresh();
    shows("#episode-count", "4 episodes");
  }

  @Test
  void markupInAMemoryShowsAsTextAndAHitShowsItsScoreAsBars() {
    String markup = "<img src=x onerror=\"document.title='run'\"><b>kayak</b></script>";
    server.memory.record(ANN.conversation(markup), EpisodeDraft.user(markup).speaker(markup));
    server.memory.facts(ANN).put(markup, markup);
    open(TestServer.ANN);

    find("#search input").sendKeys("kayak", Keys.ENTER);

    eventually(() -> assertThat(texts(".hit .text")).contains(markup));
    assertThat(texts(".episode .text")).contains(markup);
    assertThat(texts(".fact > .text")).contains(markup);
    assertThat(browser.findElements(By.cssSelector("main img, main b"))).isEmpty();
    assertThat(browser.getTitle()).isEqualTo("Engram4j inspector");
    assertThat(browser.findElements(By.cssSelector(".hit .bar")))
        .anyMatch(bar -> bar.getSize().getWidth() > 0);
  }

  @Test
  void aFactAndAnEpisodeCanBeCorrected() {
    open(TestServer.ANN);

    correct(".fact .correct", "ann@example.org");
    shows(".fact:not(.ended) > .text", "ann@example.org");
    correct(".episode .correct", "Changed.");
    eventually(() -> assertThat(texts(".episode .text")).startsWith("Changed."));

    assertThat(server.memory.facts(ANN).get("email").orElseThrow().value())
        .isEqualTo("ann@example.org");
  }

  @Test
  void erasingAsksFirstAndSaysWhatWent() {
    open(TestServer.ANN);

    click("#erase-all");
    click("#cancel");
    click(".episode .erase");
    click("#confirm");
    shows("#notice", "Erased 1 episode and 0 facts.");
    assertThat(server.memory.episodes(ANN).list(10).episodes())
        .map(EpisodicEntry::text)
        .hasSize(3)
        .doesNotContain("Updated.");

    click("#erase-all");
    click("#confirm");
    shows("#episode-count", "0 episodes");
    assertThat(server.memory.facts(ANN).history()).isEmpty();
  }

  @Test
  void exportDownloadsTheOwnersMemory() {
    open(TestServer.ANN);

    click("#export");

    eventually(() -> assertThat(folder.resolve("memory.jsonl")).content().contains("new@example"));
  }

  @Test
  void theTimelinePagesBack() {
    server.memory.record(
        ANN, IntStream.range(0, 60).mapToObj(i -> EpisodeDraft.event("Step " + i)).toList());
    open(TestServer.ANN);

    click("#more");

    eventually(() -> assertThat(browser.findElements(By.className("episode"))).hasSize(64));
    assertThat(find("#more").isDisplayed()).isFalse();
  }

  @Test
  void aWrongTokenShowsNothingAndAnAdminChoosesTheOwner() {
    browser.get(server.address() + "?token=wrong");
    shows("#notice", "The server does not know this token.");
    assertThat(find("main").isDisplayed()).isFalse();

    find("#sign-in input").sendKeys(TestServer.ADMIN, Keys.ENTER);
    eventually(() -> find("[name=owner]").sendKeys("ann", Keys.ENTER));

    shows("#episode-count", "4 episodes");
  }

  private static void open(String token) {
    browser.get(server.address() + "?token=" + token);
    eventually(() -> assertThat(find("main").isDisplayed()).isTrue());
  }

  private static void correct(String button, String text) {
    click(button);
    find("dialog textarea").clear();
    find("dialog textarea").sendKeys(text);
    click("#confirm");
    shows("#notice", "Corrected.");
  }

  private static void shows(String selector, String... expected) {
    eventually(() -> assertThat(texts(selector)).containsExactly(expected));
  }

  private static void click(String selector) {
    eventually(() -> find(selector).click());
  }

  private static WebElement find(String selector) {
    return browser.findElement(By.cssSelector(selector));
  }

  private static List<String> texts(String selector) {
    return browser.findElements(By.cssSelector(selector)).stream()
        .map(WebElement::getText)
        .toList();
  }

  private static void eventually(ThrowingRunnable assertion) {
    await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .atMost(Duration.ofSeconds(30))
        .ignoreExceptions()
        .untilAsserted(assertion);
  }

  private static Optional<File> onPath(String... names) {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
        .flatMap(directory -> Arrays.stream(names).map(name -> new File(directory, name)))
        .filter(File::canExecute)
        .findFirst();
  }
}
