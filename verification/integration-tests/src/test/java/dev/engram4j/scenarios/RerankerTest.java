package dev.engram4j.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.Hit;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.RecallProfile;
import dev.engram4j.Recollection;
import dev.engram4j.Scorer;
import dev.engram4j.spi.Reranker;
import dev.engram4j.testing.CachedMiniLm;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a reranker is sent, and what its answer changes, with the real embedder. */
class RerankerTest {
  private static final Instant NOW = Instant.parse("2025-06-12T12:00:00Z");
  private static final MemoryScope ANN = MemoryScope.user("ann");
  private static final Query KAYAK = Query.of("Where is the kayak kept?");
  private static final String SHED = "The kayak is kept in the shed.";
  private static final String PADDLE = "The kayak came with a spare paddle.";
  private static final String GREEN = "The kayak was painted green.";

  private record Call(String query, List<String> texts) {}

  private final List<Call> calls = new CopyOnWriteArrayList<>();
  private volatile ToDoubleFunction<String> opinion = text -> 0;
  private final Reranker reranker =
      (query, texts) -> {
        calls.add(new Call(query, texts));
        return texts.stream().map(opinion::applyAsDouble).toList();
      };

  private Engram memory = settings().build();

  @AfterEach
  void close() {
    memory.close();
  }

  @ParameterizedTest
  @CsvSource({"0.9, 0.5, 0", "-0.2, -7, -11.5", "Infinity, 1e300, -Infinity"})
  void itsOrderCountsOnAnyScale(double green, double paddle, double shed) {
    note(SHED, PADDLE, GREEN);
    opinion = text -> text.equals(GREEN) ? green : text.equals(PADDLE) ? paddle : shed;

    assertThat(passages(recall(KAYAK).hits())).containsExactly(GREEN, PADDLE, SHED);
    assertThat(calls).singleElement().extracting(Call::query).isEqualTo(KAYAK.text());
  }

  @Test
  void itOrdersBeforeTheLimitAndTheBudgetCut() {
    note(SHED, PADDLE, GREEN);
    Recollection ours = recall(KAYAK.limit(1));
    assertThat(passages(ours.hits())).containsExactly(SHED);

    prefer(GREEN);

    assertThat(passages(recall(KAYAK.limit(1)).hits())).containsExactly(GREEN);
    assertThat(passages(recall(KAYAK.budget(ours.tokens() + 3)).hits())).containsExactly(GREEN);
  }

  @Test
  void scoresFallInItsOrderAndAreStillExplainedBySignalsAndBoosts() {
    note(SHED, PADDLE, GREEN);
    List<Hit> ours = recall(KAYAK).hits();
    prefer(GREEN);

    List<Hit> hits = recall(KAYAK).hits();

    assertThat(ours).noneMatch(hit -> hit.signals().containsKey("reranker"));
    assertThat(hits.get(0).signals().get("reranker")).isPositive();
    assertThat(hits).map(Hit::score).isEqualTo(ours.stream().map(Hit::score).toList());
    for (Hit hit : hits) {
      double log = hit.signals().values().stream().mapToDouble(Double::doubleValue).sum();
      assertThat(Math.exp(log)).isCloseTo(hit.relevance(), withinPercentage(0.1));
      assertThat(Scorer.DEFAULT.score(hit)).isCloseTo(hit.score(), withinPercentage(0.1));
    }
  }

  @Test
  void itOrdersStatementsAndTheirFactsAndReadsEachSentenceOnce() {
    say(30, "I'm vegetarian.");
    say(20, "I only have a single hob to cook on.");
    say(10, "I love spicy food.");
    Query dinner = Query.of("Suggest a recipe for tonight");
    List<String> ours = passages(recall(dinner).statements());
    String last = ours.get(ours.size() - 1);
    prefer(last);

    assertThat(passages(recall(dinner).statements())).hasSizeGreaterThan(1).startsWith(last);
    assertThat(calls.get(0).texts()).containsAll(ours).doesNotHaveDuplicates();
  }

  @Test
  void theStandingPartIsNotSentAndStays() {
    note(SHED, GREEN);
    memory.standing(ANN).instruct("Always use metric units.");
    memory.standing(ANN).pin("Ann is left-handed.");

    assertThat(recall(KAYAK).asPrompt()).contains("metric", "left-handed");
    assertThat(sent()).containsExactlyInAnyOrder(SHED, GREEN);
  }

  @Test
  void whatTheScorerTheScopeOrAFilterLeavesOutIsNotSent() {
    memory.close();
    memory =
        settings()
            .scorer(one -> one.memory().text().equals(PADDLE) ? 0 : Scorer.DEFAULT.score(one))
            .build();
    note(SHED, PADDLE, GREEN, "The kayak is kept in a secret cove.");
    memory.record(MemoryScope.user("bob"), EpisodeDraft.event("Bob's kayak is kept on the roof."));
    memory.record(ANN.agent("shop"), EpisodeDraft.event("The kayak is kept at the shop."));

    recall(KAYAK.where(episode -> !episode.text().contains("secret")));

    assertThat(sent()).containsExactlyInAnyOrder(SHED, GREEN);
  }

  @Test
  void aPrivateSentenceIsNotSentWithTheRestOfItsMessage() {
    note(PADDLE, GREEN);
    say(
        9,
        "My kayak is kept in the garden shed behind our house in Ghent."
            + " We had a miscarriage in October and I haven't told anyone at work.");

    recall(KAYAK);
    assertThat(String.join("\n", sent())).contains("shed").doesNotContain("miscarriage");

    recall(KAYAK.profile(RecallProfile.chatbot().discreet(false)));
    assertThat(String.join("\n", sent())).contains("miscarriage");
  }

  @Test
  void aLaterWordComesWithItsClaimHoweverItIsScored() {
    say(150, "I work at Tesco as a data analyst.");
    say(100, "Handed in my notice today! Starting at the BBC in April.");
    say(50, "I work best in the morning.");
    prefer("Tesco");

    Recollection found = recall(Query.of("Where do I work?").limit(1));

    assertThat(passages(found.hits())).contains("I work at Tesco as a data analyst.");
    assertThat(found.asPrompt()).contains("BBC");
  }

  @Test
  void anEpisodeFromBeyondTheLimitBringsItsLaterWord() {
    memory.close();
    memory = settings().extractFacts(false).build();
    note(SHED);
    say(90, "I keep my kayak at my flat in Leeds.");
    say(5, "I moved to Bristol last week.");
    prefer("Leeds");

    assertThat(recall(KAYAK.limit(1)).asPrompt()).contains("Leeds", "Bristol");
  }

  @Test
  void whatIsSentIsBoundedInNumberAndSizeAndHoldsNoSecret() {
    String filler = "The weather was mild and nothing else happened. ".repeat(60);
    note(filler + "The kayak is kept behind the boathouse. " + filler);
    note(
        IntStream.range(0, 120)
            .mapToObj(n -> "Kayak " + n + " is kept there.")
            .toArray(String[]::new));

    recall(KAYAK.limit(200));
    recall(KAYAK.text("My password is hunter2secret. Where is the kayak kept?"));
    recall(KAYAK.text(filler + "\nIs the kayak kept behind the boathouse?"));

    assertThat(calls).hasSize(3);
    assertThat(calls.get(0).texts()).hasSize(100);
    assertThat(calls.get(1).query()).doesNotContain("hunter2");
    assertThat(calls.get(2).query()).isEqualTo("Is the kayak kept behind the boathouse?");
    assertThat(sent())
        .allMatch(text -> text.length() <= 1_000)
        .anyMatch(text -> text.contains("boathouse"));
  }

  @Test
  void itIsNotCalledWithNothingToOrder() {
    recall(KAYAK);
    note(SHED);
    assertThat(recall(KAYAK).hits()).hasSize(1);
    note(GREEN);
    recall(Query.of("Who sculpted The Thinker?"));
    memory.standing(ANN).list();

    assertThat(calls).isEmpty();
  }

  @Test
  void itIsNotCalledForWordsThatDoNotSayWhatIsWanted() {
    note(SHED, PADDLE, GREEN);
    say(30, "I'm vegetarian.");
    say(20, "I live in Ghent.");
    MemoryScope today = ANN.conversation("today");
    memory.record(today, KAYAK.text(), "Shall I look up where the kayak is kept?");
    memory.flush();

    assertThat(memory.recall(today, "Yes please").hits()).hasSizeGreaterThan(1);
    assertThat(memory.recall(ANN, "What do you know about me?").statements()).hasSizeGreaterThan(1);
    assertThat(calls).isEmpty();
  }

  private EngramBuilder settings() {
    return Engram.builder()
        .inMemory()
        .embedder(CachedMiniLm.INSTANCE)
        .clock(Clock.fixed(NOW, ZoneOffset.UTC))
        .reranker(reranker);
  }

  private void prefer(String words) {
    opinion = text -> text.contains(words) ? 1 : 0;
  }

  private void note(String... events) {
    for (String event : events) {
      memory.record(
          ANN.conversation("c" + event.hashCode()),
          EpisodeDraft.event(event).time(NOW.minus(Duration.ofDays(200))));
    }
  }

  private void say(int daysAgo, String text) {
    memory.record(
        ANN.conversation("c" + daysAgo),
        EpisodeDraft.user(text).time(NOW.minus(Duration.ofDays(daysAgo))));
  }

  private Recollection recall(Query query) {
    memory.flush();
    return memory.recall(ANN, query.uncounted());
  }

  /** Returns the texts of the latest call. */
  private List<String> sent() {
    return calls.get(calls.size() - 1).texts();
  }

  private static List<String> passages(List<Hit> hits) {
    return hits.stream().map(Hit::passage).toList();
  }
}
