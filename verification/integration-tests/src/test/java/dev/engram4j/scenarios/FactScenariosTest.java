package dev.engram4j.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.FactDraft;
import dev.engram4j.Facts;
import dev.engram4j.MemoryScope;
import dev.engram4j.Recollection;
import dev.engram4j.SemanticFact;
import dev.engram4j.SemanticFact.Status;
import dev.engram4j.testing.CachedMiniLm;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.TimeZone;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The life of facts with the defaults: SQLite, the local extractor and the real embedder. */
class FactScenariosTest {
  private static final Instant NOW = Instant.parse("2025-06-01T12:00:00Z");
  private static final Instant JANUARY = Instant.parse("2025-01-15T12:00:00Z");
  private static final Instant FEBRUARY = Instant.parse("2025-02-15T12:00:00Z");
  private static final Instant MARCH = Instant.parse("2025-03-15T12:00:00Z");

  private static Engram memory;

  private final MemoryScope user = MemoryScope.user(UUID.randomUUID().toString());
  private final Facts facts = memory.facts(user);

  @BeforeAll
  static void open(@TempDir Path folder) {
    memory =
        Engram.builder()
            .store(folder.resolve("memory.db").toString())
            .embedder(CachedMiniLm.INSTANCE)
            .clock(Clock.fixed(NOW, ZoneOffset.UTC))
            .build();
  }

  @AfterAll
  static void close() {
    memory.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          email    | a@x.org | b@x.org | false | My email is a@x.org. | Actually my email is b@x.org, not a@x.org. | What is my email?
          email    | a@x.org | b@x.org | true  | My email is a@x.org. | Actually my email is b@x.org, not a@x.org. | What is my email?
          location | Leeds   | Porto   | false | I'm based in Leeds.  | Big news: we just moved to Porto!          | Which city do I live in?
          employer | Initech | Globex  | true  | I work for Initech.  | I started a new job at Globex.             | Where do I work?
          """)
  void aCorrectionLeavesOneCurrentValueInWhicheverOrderItArrives(
      String key,
      String old,
      String value,
      boolean reversed,
      String first,
      String second,
      String question) {
    String correction = reversed ? say(MARCH, second) : null;
    String original = say(JANUARY, first);
    correction = reversed ? correction : say(MARCH, second);

    assertThat(facts.history(key))
        .extracting(SemanticFact::value, SemanticFact::status, SemanticFact::episodeIds)
        .containsExactly(
            tuple(old, Status.SUPERSEDED, List.of(original)),
            tuple(value, Status.CURRENT, List.of(correction)));
    Recollection found = recall(question);
    assertThat(found.facts()).extracting(SemanticFact::value).contains(value).doesNotContain(old);
    assertThat(found.asPrompt().lines().filter(line -> line.contains(old) && !line.contains(value)))
        .allMatch(line -> line.contains("OUTDATED"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          I prefer verbose answers.             | I prefer terse answers now.
          Please give me detailed replies.      | From now on, be brief.
          I like long, thorough explanations.   | Actually, keep your answers concise please.
          """)
  void aChangedPreferenceIsCurrentAndTheEarlierOneHoldsForItsTime(String verbose, String terse) {
    say(JANUARY, verbose);
    say(MARCH, terse);

    assertThat(values(facts.getAll("answer_style"))).containsExactly("short");
    assertThat(values(facts.asOf(FEBRUARY).getAll("answer_style"))).containsExactly("detailed");
    assertThat(values(recall("Explain DNS.").facts())).containsExactly("short");
  }

  @Test
  void valuesOfOneKeyAccumulateAndARelativesAreNotTheUsers() {
    say(JANUARY, "I play cello");
    say(FEBRUARY, "I also play chess");
    say(MARCH, "my cousin plays flute");

    assertThat(values(facts.getAll("plays"))).containsExactly("cello", "chess");
    assertThat(values(facts.about("cousin").getAll("plays"))).containsExactly("flute");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          I jog every morning.         | I no longer jog
          I go swimming on Fridays.    | I've stopped swimming.
          I'm a vegetarian.            | I'm not a vegetarian anymore.
          We use Redis for the cache.  | We don't use Redis any more.
          """)
  void sayingThatSomethingHasEndedRetractsIt(String start, String end) {
    String source = say(JANUARY, start);
    say(MARCH, end);

    assertThat(facts.list()).isEmpty();
    assertThat(facts.history())
        .extracting(SemanticFact::status, SemanticFact::episodeIds)
        .containsExactly(tuple(Status.RETRACTED, List.of(source)));
  }

  @Test
  void anAllergyAndAStackAreOfferedAYearAndTwoThousandMessagesLater() {
    Instant lastYear = Instant.parse("2024-05-01T12:00:00Z");
    say(lastYear, "I'm allergic to peanuts.");
    say(lastYear, "Our stack is Python, PostgreSQL and Lambda.");
    for (int batch = 0; batch < 2; batch++) {
      memory.record(
          user.conversation("chatter-" + batch),
          IntStream.range(0, 1_000)
              .mapToObj(n -> EpisodeDraft.user("What is " + n % 20 + " squared?").time(MARCH))
              .toList());
    }

    assertThat(recall("What can I cook tonight?").asPrompt()).contains("allergic to peanuts");
    assertThat(values(recall("How should I set up connection pooling?").facts()))
        .contains("Python", "PostgreSQL", "Lambda");
  }

  @Test
  void aWorkaroundThatExpiredOrWasRetractedIsNotOffered() {
    String login = say(JANUARY, "To get past the login error, clear the SSO cookie first.");
    facts.add(
        FactDraft.of("login_workaround", "clear the SSO cookie")
            .episodeIds(List.of(login))
            .validFrom(JANUARY)
            .expiresAt(MARCH));
    facts.add("login_workaround", "log in through the legacy portal");
    facts.retract("login_workaround", "log in through the legacy portal");
    say(FEBRUARY, "I'm using a backup password to log in for now.");

    Recollection found = recall("I can't log in today. Is there a workaround?");

    assertThat(facts.history()).hasSize(3);
    assertThat(found.facts()).isEmpty();
    assertThat(found.asPrompt().lines().filter(line -> line.matches(".*(cookie|backup|legacy).*")))
        .isNotEmpty()
        .allMatch(line -> line.contains("OUTDATED"));
  }

  @Test
  void whatIsSaidInTwentyConversationsIsOneFactWithTwentySources() {
    List<String> wordings = List.of("keep it short", "Be brief.", "I prefer concise answers.");
    say(JANUARY, wordings.get(0));
    double once = facts.list().get(0).confidence();
    IntStream.range(1, 20).forEach(n -> say(JANUARY.plusSeconds(n), wordings.get(n % 3)));

    assertThat(facts.history()).hasSize(1);
    assertThat(facts.lineage(facts.list().get(0).id())).hasSize(20);
    assertThat(facts.list().get(0).confidence()).isGreaterThan(once);
    assertThat(recall("How long should answers be?").facts()).hasSize(1);
  }

  @Test
  void theAssistantRepeatingAFactChangesNothing() {
    say(JANUARY, "I live in Leeds.");
    List<SemanticFact> before = facts.history();
    for (int n = 0; n < 50; n++) {
      memory.record(user.conversation("c" + n), "Where do I live?", "You said: I live in Leeds.");
    }

    assertThat(facts.history()).hasSize(1).isEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Good morning! How are you?",
        "Do you think I'm allergic to cats?",
        "If I lived in Paris, I would work at the Louvre.",
        "Let's pretend I'm a surgeon. I work at Mercy Hospital.",
        "My landlord wrote \"I own three dogs and I live in Kent\".",
        "Please tidy up this bio:\n\nI am a lawyer. I live in Boston."
      })
  void whatTheUserDoesNotAssertYieldsNoFact(String message) {
    memory.record(user.conversation("c"), message, "I am a doctor. You are allergic to cats.");

    assertThat(facts.history()).isEmpty();
  }

  @Test
  void aRolePlayYieldsNoFactUntilTheUserLeavesIt() {
    MemoryScope game = user.conversation("game");
    memory.record(game, "Let's role-play a fantasy quest.", "Who goes there?");
    memory.record(game, "My name is Gandalf. I live in Rivendell.", "Welcome.");
    memory.record(game, "Out of character now. I live in Leeds.", "Noted.");

    assertThat(values(facts.history())).containsExactly("Leeds");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Pacific/Kiritimati", "America/Los_Angeles"})
  void yesterdayCountsFromWhenAndWhereItWasSaid(String jvmZone) {
    TimeZone usual = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone(jvmZone));
    try {
      memory.record(
          user,
          EpisodeDraft.user("Yesterday I moved to Osaka.")
              .time(Instant.parse("2024-04-09T15:30:00Z"))
              .zone(ZoneOffset.ofHours(9)));
    } finally {
      TimeZone.setDefault(usual);
    }

    SemanticFact move = facts.get("location").orElseThrow();
    assertThat(move.text()).isEqualTo("The user lives in Osaka (moved to Osaka on 9 April 2024).");
    assertThat(move.validFrom()).isEqualTo("2024-04-08T15:00:00Z");
  }

  /** Says something in a conversation of its own, and returns the episode's id. */
  private String say(Instant time, String text) {
    return memory
        .record(user.conversation(UUID.randomUUID().toString()), EpisodeDraft.user(text).time(time))
        .episodes()
        .get(0)
        .id();
  }

  private Recollection recall(String question) {
    memory.flush();
    return memory.recall(user.conversation("today"), question);
  }

  private static List<String> values(List<? extends SemanticFact> facts) {
    return facts.stream().map(SemanticFact::value).toList();
  }
}
