package dev.engram4j.cli.internal.http;

import static dev.engram4j.cli.internal.http.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.testing.Recorded;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/**
 * Drives the page in a real browser. The stored answers repeat the user's words, as a model's do.
 */
class InspectorTest {
  private static final MemoryScope ANN = MemoryScope.user("ann");
  private static final String NEWEST = "#conversations > :first-child ";

  @TempDir static Path folder;
  private static TestServer server;
  private static Browser browser;

  @AfterAll
  static void stop() {
    if (browser != null) {
      browser.close();
    }
    if (server != null) {
      server.close();
    }
  }

  @BeforeEach
  void rememberTwoEmails() throws IOException {
    if (browser == null) {
      browser = Browser.start(folder);
      server = new TestServer(folder);
    }
    browser.resize(1280, 800);
    server.eraseEveryOwner();
    chat(ANN.conversation("monday"), "My email is old@example.org.");
    chat(ANN.conversation("friday"), "My email is new@example.org.");
  }

  @Test
  void anAdminOpensOnTheOwnersAndAlwaysSeesWhoseMemoryIsOpen() throws IOException {
    chat(MemoryScope.user("joanna").tenant("acme").agent("chef"), "I live in Ghent.");
    chat(MemoryScope.visitor("bob"), "I live in Oslo.");
    browser.driver().get(server.address() + "?token=" + TestServer.ADMIN);
    browser.shows(".owner .id", "ann", "bob", "joanna");
    browser.screenshot("owners");

    browser.press("ANN");
    browser.shows(".owner .id", "ann", "joanna");
    browser.click("#owner-list > :last-child button");
    browser.shows("#owner-name", "Memory of user joanna, tenant acme");
    browser.click("#agent option[value=chef]");
    browser.shows(".fact > .text", "Ghent");

    browser.driver().navigate().refresh();
    browser.shows("#owner-name", "Memory of user joanna, tenant acme, agent chef");
    browser.shows(".fact > .text", "Ghent");
    browser.click("#erase-all");
    browser.shows("#dialog-owner", "Memory of user joanna, tenant acme, agent chef");
    browser.click("#confirm");
    browser.shows("#notice", "Erased 2 episodes and 1 fact.");

    browser.driver().navigate().back();
    browser.shows(".owner .id", "ann", "bob");
  }

  @Test
  void aTenantsAdminFindsAnOwnerPastTheLoadedPagesByItsWholeId() {
    List<String> ids = IntStream.range(100, 155).mapToObj(i -> "customer-" + i).toList();
    ids.forEach(id -> server.memory.facts(MemoryScope.user(id).tenant("acme")).put("plan", "gold"));
    browser.driver().get(server.address() + "?token=" + TestServer.ACME_ADMIN);
    browser.shows("#owner-count", "the first 50");
    List<String> loaded = browser.texts(".owner .id");
    String later = ids.stream().filter(id -> !loaded.contains(id)).findAny().orElseThrow();

    browser.type("[name=owner]", later);
    browser.shows(".owner .id");
    browser.press(Keys.ENTER);
    browser.shows(".owner .id", later);

    browser.type("[name=owner]", "n", Keys.BACK_SPACE);
    browser.click("#more-owners");
    browser.shows("#owner-count", "55");
    assertThat(browser.texts(".owner .id")).containsExactlyInAnyOrderElementsOf(ids);
    browser.shows("#owner-name", "Owners of tenant acme");
  }

  @Test
  void aWrongTokenShowsNothingAndAnOwnersTokenShowsNoOwners() {
    browser.driver().get(server.address() + "?token=wrong");
    browser.shows("#notice", "The server does not know this token.");
    assertThat(browser.find("#memory").isDisplayed()).isFalse();

    browser.press(TestServer.ANN, Keys.ENTER);

    browser.shows("#episode-count", "4 episodes");
    browser.shows("#owner-name", "Memory of user ann");
    assertThat(browser.findAll("#owners, #back")).noneMatch(element -> element.isDisplayed());
  }

  @Test
  void conversationsShowByTitleInOrderOfTimeAndCanBeRenamedAndErased() {
    server.memory.record(
        ANN.conversation("imported"),
        EpisodeDraft.user("Stored last, said first.").time(daysAgo(9)));
    open();
    browser.shows(
        ".conversation .title",
        "My email is new@example.org.",
        "My email is old@example.org.",
        "Stored last, said first.");

    browser.click(NEWEST + "summary");
    browser.shows(
        ".transcript .text",
        "My email is new@example.org.",
        "You said: My email is new@example.org.");
    browser.click(NEWEST + ".rename");
    browser.type("dialog input", "A new address", Keys.ENTER);
    browser.shows(NEWEST + ".title", "A new address");

    browser.click(NEWEST + ".erase");
    browser.shows("dialog .text", "A new address");
    browser.click("#confirm");
    browser.shows(
        ".conversation .title", "My email is old@example.org.", "Stored last, said first.");
  }

  @Test
  void conversationsAndEpisodesPageBack() {
    IntStream.range(0, 25).forEach(i -> chat(ANN.conversation("c" + i), "Topic " + i));
    open();

    browser.click("#more-conversations");
    eventually(() -> assertThat(browser.findAll(".conversation")).hasSize(27));
    browser.click("#all-episodes > summary");
    browser.click("#more-episodes");
    eventually(() -> assertThat(browser.findAll("#timeline .episode")).hasSize(54));

    assertThat(browser.findAll(".more")).noneMatch(button -> button.isDisplayed());
    assertThat(browser.isInView("#owner-name")).isTrue();
  }

  @Test
  void factsShowTheirHistoryAndSources() {
    open();

    browser.shows(".fact > .text", "new@example.org", "old@example.org");
    browser.shows(".fact.ended .tag", "superseded");
    browser.click(".fact summary");
    browser.shows(".source .text", "My email is new@example.org.");
    assertThat(browser.driver().getCurrentUrl()).doesNotContain("token");

    browser.driver().navigate().refresh();
    browser.shows("#episode-count", "4 episodes");
  }

  @Test
  void forgettingAFactShowsWhatWillGoAndTakesOnlyThat() throws IOException {
    chat(ANN.conversation("sunday"), "I live in Ghent. Write to new@example.org about the lease.");
    open();

    browser.click(".forget[aria-label*='new@example.org']");
    eventually(
        () ->
            assertThat(browser.texts("dialog .going li"))
                .containsExactlyInAnyOrder("email: old@example.org", "email: new@example.org"));
    List<String> promised = browser.texts("dialog ins");
    assertThat(promised)
        .contains("You said: I live in Ghent. Write to [forgotten] about the lease.");
    browser.screenshot("forget");
    browser.click("#confirm");

    browser.shows("#notice", "Forgot 2 facts and rewrote 6 episodes.");
    browser.shows(".fact > .text", "Ghent");
    assertThat(storedTexts()).containsExactlyInAnyOrderElementsOf(promised);
    assertThat(browser.driver().getPageSource()).doesNotContain("@example.org");
  }

  @Test
  void whatTheUserAskedToForgetIsMarkedAsWithheld() {
    chat(ANN.conversation("saturday"), "I live in Ghent.");
    chat(ANN.conversation("sunday"), "Please forget my email.");
    open();

    browser.click(".conversation[data-id=saturday] summary");
    browser.click(".conversation[data-id=friday] summary");

    browser.shows("[data-id=friday] .warning", "withheld from recall", "withheld from recall");
    browser.shows("[data-id=saturday] .text", "I live in Ghent.", "You said: I live in Ghent.");
    browser.shows("[data-id=saturday] .warning");
  }

  @Test
  void aHitCanBeCorrectedAndErased() {
    server.memory.record(ANN, EpisodeDraft.event("The kayak is red."));
    open();

    browser.type("#search input", "kayak", Keys.ENTER);
    correct("#hits .episodes .correct", "The kayak is blue.");
    browser.shows("#hits .episodes .text", "The kayak is blue.");
    browser.click("#hits .episodes .erase");
    browser.click("#confirm");
    browser.shows("#notice", "Erased 1 episode and 0 facts.");
    assertThat(storedTexts()).hasSize(4).noneMatch(text -> text.contains("kayak"));

    browser.type("#search input", "What is my email?", Keys.ENTER);
    correct("#hits .facts .correct", "ann@example.org");
    browser.shows(".fact:not(.ended) > .text", "ann@example.org");
    assertThat(server.memory.facts(ANN).get("email").orElseThrow().value())
        .isEqualTo("ann@example.org");
  }

  @Test
  void aFailedChangeKeepsTheTypedTextBesideItsError() {
    open();
    browser.click(NEWEST + "summary");
    browser.click(NEWEST + ".episode .correct");
    browser.type("dialog textarea", "Typed with care.");
    server.memory.eraseConversation(ANN.conversation("friday"));

    browser.click("#confirm");

    browser.shows("#dialog-error", "No memory has this id.");
    assertThat(browser.isInView("#dialog-error")).isTrue();
    assertThat(browser.find("dialog textarea").getDomProperty("value"))
        .isEqualTo("Typed with care.");
  }

  @Test
  void aServerThatHasStoppedIsReportedAndTheQuestionIsKept(@TempDir Path other) throws IOException {
    try (var stopping = new TestServer(other)) {
      open(stopping);
    }

    browser.type("#search input", "Where do I live?", Keys.ENTER);

    eventually(() -> assertThat(browser.find("#notice").getText()).contains("cannot be reached"));
    assertThat(browser.find("#search input").getDomProperty("value")).isEqualTo("Where do I live?");
  }

  @Test
  void markupShowsAsTextEverywhere() {
    String markup = "<img src=x onerror=\"document.title='run'\"><i>kayak</i>";
    MemoryScope owner = MemoryScope.user(markup).tenant(markup);
    server.memory.record(owner.conversation(markup), EpisodeDraft.user(markup).speaker(markup));
    server.memory.facts(owner).put(markup, markup);
    browser.driver().get(server.address() + "?token=" + TestServer.ADMIN);
    browser.shows(".owner .id", markup, "ann");

    browser.click(".owner");
    awaitMemory();
    browser.shows(".conversation .title", markup);
    browser.click(NEWEST + "summary");
    browser.shows(".transcript .text", markup);
    assertThat(browser.texts(".fact > .text")).containsOnly(markup);
    browser.type("#search input", "kayak", Keys.ENTER);
    browser.shows("#hits .episodes .text", markup);
    browser.click(".fact .forget");
    eventually(() -> assertThat(browser.find("dialog .going").getText()).endsWith(markup));

    assertThat(browser.find("#owner-name").getText()).contains(markup);
    assertThat(browser.findAll("img, i")).isEmpty();
    assertThat(browser.driver().getTitle()).isEqualTo("Engram4j inspector");
  }

  @Test
  void erasingAsksFirstAndSaysWhatWent() {
    open();

    browser.click("#erase-all");
    browser.click("#cancel");
    browser.click("#all-episodes > summary");
    browser.click("#timeline .erase");
    browser.click("#confirm");
    browser.shows("#notice", "Erased 1 episode and 0 facts.");
    assertThat(storedTexts()).hasSize(3).doesNotContain("You said: My email is new@example.org.");

    browser.click("#erase-all");
    browser.click("#confirm");
    browser.shows("#episode-count", "0 episodes");
    assertThat(server.memory.facts(ANN).history()).isEmpty();
  }

  @Test
  void exportDownloadsTheOwnersMemory() {
    open();

    browser.click("#export");

    eventually(() -> assertThat(folder.resolve("memory.jsonl")).content().contains("new@example"));
  }

  @Test
  void theKeyboardAloneOpensAnOwnerAndRenamesAConversation() {
    browser.driver().get(server.address() + "?token=" + TestServer.ADMIN);
    browser.shows(".owner .id", "ann");

    tabTo(".owner");
    browser.press(Keys.ENTER);
    awaitMemory();
    browser.shows("#episode-count", "4 episodes");
    tabTo(NEWEST + "summary");
    browser.press(Keys.ENTER);
    tabTo(NEWEST + ".rename");
    browser.press(Keys.ENTER, Keys.END, " (work)", Keys.ENTER);

    browser.shows(NEWEST + ".title", "My email is new@example.org. (work)");
    eventually(() -> assertThat(browser.focused()).isEqualTo(browser.find(NEWEST + ".rename")));
  }

  @Test
  void onAPhoneNothingOverflowsAndTheOwnerAndResultsStayInView() throws IOException {
    chat(ANN.conversation("x".repeat(200)), "My website is https://example.org/" + "a".repeat(200));
    browser.resize(360, 640);
    browser.driver().get(server.address() + "?token=" + TestServer.ADMIN);
    browser.shows(".owner .id", "ann");
    assertThat(browser.scrollsSideways()).isFalse();
    browser.screenshot("phone-owners");
    browser.click(".owner");
    awaitMemory();
    browser.type("#search input", "What is my email?", Keys.ENTER);
    browser.click(".why summary");
    browser.screenshot("phone-recall");
    browser.click(NEWEST + "summary");
    browser.click("[data-jump=facts-title]");

    browser.click(".fact .forget[aria-label*='new@example.org']");
    eventually(() -> assertThat(browser.isInView("#confirm")).isTrue());
    browser.screenshot("phone-forget");
    browser.click("#confirm");

    browser.shows("#notice", "Forgot 2 facts and rewrote 4 episodes.");
    browser.screenshot("phone-result");
    assertThat(List.of("#notice", "#owner-name", "#back")).allMatch(browser::isInView);
    assertThat(browser.scrollsSideways()).isFalse();
  }

  /** Uses the real embedder, and takes the manual's picture. */
  @Test
  void hitsStandUnderHeadingsWithAReasonAndTheirScoresOnDemand(@TempDir Path other)
      throws IOException {
    try (var real = new TestServer(other, Engram.builder())) {
      chat(
          real,
          "kitchen",
          60,
          "I'm allergic to peanuts, and I live in Lisbon.",
          "Noted: no peanuts, and you live in Lisbon.");
      chat(
          real,
          "invoices",
          45,
          "My email is ann@old.example. Send the invoices there.",
          "Invoices will go to ann@old.example.");
      chat(
          real,
          "guests",
          20,
          "My sister is coming for dinner next month. She doesn't eat meat.",
          "Dinner without meat for your sister, then.");
      chat(
          real,
          "invoices-2",
          8,
          "Actually my email is ann@example.org now.",
          "I'll write to ann@example.org from now on.");
      chat(
          real,
          "oven",
          2,
          "Our oven broke, so I can only cook on the hob.",
          "With the oven broken, try stews and stir-fries on the hob.");
      real.memory.flush();
      open(real);

      browser.type("#search input", "Suggest a dinner to cook for my sister", Keys.ENTER);

      browser.shows("#hits h3", "FACTS", "STATEMENTS", "EPISODES");
      assertThat(browser.texts("#hits .facts .reason"))
          .anyMatch(reason -> reason.contains("pinned"));
      assertThat(browser.texts("#hits .episodes .hit:first-child .reason"))
          .singleElement()
          .asString()
          .endsWith(".");
      assertThat(browser.findAll(".bar")).isNotEmpty().noneMatch(bar -> bar.isDisplayed());
      browser.click(NEWEST + "summary");
      browser.click(".fact summary");
      eventually(() -> assertThat(browser.findAll(".source, .transcript .episode")).hasSize(3));
      browser.screenshot("inspector");

      browser.click("#hits .episodes .why summary");
      assertThat(browser.findAll("#hits .episodes .hit:first-child .bar"))
          .filteredOn(bar -> bar.isDisplayed())
          .hasSizeGreaterThan(3);
      browser.screenshot("reasons");
    }
  }

  private static void chat(MemoryScope scope, String message) {
    server.memory.record(scope, message, "You said: " + message);
  }

  private static void chat(
      TestServer with, String conversation, int days, String message, String answer) {
    with.memory.record(
        ANN.conversation(conversation),
        List.of(
            EpisodeDraft.user(message).time(daysAgo(days)),
            EpisodeDraft.assistant(answer).time(daysAgo(days))));
  }

  private static Instant daysAgo(int days) {
    return Instant.now().truncatedTo(ChronoUnit.HOURS).minus(Duration.ofDays(days));
  }

  private static List<String> storedTexts() {
    return Recorded.texts(server.memory, ANN);
  }

  private static void open() {
    open(server);
  }

  private static void open(TestServer with) {
    browser.driver().get(with.address() + "?token=" + TestServer.ANN);
    awaitMemory();
  }

  /** Waits until every part of an owner's page has loaded. */
  private static void awaitMemory() {
    eventually(() -> browser.find("#memory[aria-busy=false]"));
  }

  private static void correct(String button, String text) {
    browser.click(button);
    browser.type("dialog textarea", text);
    browser.click("#confirm");
    browser.shows("#notice", "Corrected.");
  }

  private static void tabTo(String selector) {
    for (int i = 0; i < 10 && !browser.focused().equals(browser.find(selector)); i++) {
      browser.press(Keys.TAB);
    }
    assertThat(browser.focused()).isEqualTo(browser.find(selector));
  }
}
