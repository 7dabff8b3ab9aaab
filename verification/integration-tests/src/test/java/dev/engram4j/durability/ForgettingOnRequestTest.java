package dev.engram4j.durability;

import static dev.engram4j.durability.Fixtures.ANN;
import static dev.engram4j.durability.Fixtures.BOB;
import static dev.engram4j.durability.Fixtures.complete;
import static dev.engram4j.durability.Fixtures.stored;
import static dev.engram4j.durability.Fixtures.window;
import static dev.engram4j.testing.Recorded.texts;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Timeout.ThreadMode.SEPARATE_THREAD;

import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodeKind;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.Forgetting;
import dev.engram4j.Hit;
import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact;
import dev.engram4j.Tally;
import dev.engram4j.TestCaller;
import dev.engram4j.internal.chat.MemoryTools;
import dev.engram4j.internal.store.Stores;
import dev.engram4j.spi.chat.Chat;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.Turns;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Forgetting a fact through the API, and requests to forget in a chat. */
class ForgettingOnRequestTest {
  private static final MemoryScope CHAT = ANN.conversation("chat");

  private final Store store = Stores.inMemory();
  private final Engram memory = open(false);
  private int turns;

  @AfterEach
  void close() {
    memory.close();
  }

  @Test
  void forgettingJazzLeavesTheAllergyAndNoJazzAnywhere() {
    chat(memory, CHAT, "I'm allergic to peanuts and I like jazz.", "Jazz is great!");
    chat(
        memory,
        ANN.agent("dj").conversation("other"),
        "Any JAZZ clubs nearby?",
        "Try the Blue Note.");
    MemoryScope linked = MemoryScope.visitor("web").conversation("web");
    Chat chat = memory.chat();
    chat.windows()
        .replace(linked, List.of(WindowMessage.of(WindowMessage.Type.USER, "More jazz, please")));
    Turns.sayLinked(chat, ANN.conversation("web"), "web", "More jazz, please", linked);
    memory.record(
        CHAT,
        EpisodeDraft.event("They spoke of jazz and peanuts.")
            .kind(EpisodeKind.SUMMARY)
            .metadata("genre", "jazz"));
    String id = factWith("jazz").id();

    Forgetting preview = memory.previewForget(ANN, id);
    assertThat(preview.facts()).extracting(SemanticFact::value).containsExactly("jazz");
    assertThat(preview.episodes()).hasSize(5);
    assertThat(stored(store, ANN)).contains("jazz");
    Tally tally = memory.forget(ANN, id);

    assertThat(List.of(tally.facts(), tally.episodes())).containsExactly(1, 5);
    assertThat(stored(store, ANN) + stored(store, linked.owner()))
        .doesNotContainIgnoringCase("jazz");
    List<String> left =
        List.of("I'm allergic to peanuts and I like [forgotten].", "[forgotten] is great!");
    assertThat(preview.episodes().stream().map(preview::remainderOf))
        .startsWith(left.toArray(String[]::new));
    try (Engram restarted = open(false)) {
      for (Engram each : List.of(memory, restarted)) {
        assertThat(window(each, CHAT)).isEqualTo(left);
        assertThat(window(each, linked)).containsExactly("More [forgotten], please");
        SemanticFact allergy = each.facts(ANN).list().get(0);
        assertThat(each.facts(ANN).history()).containsExactly(allergy);
        assertThat(each.facts(ANN).lineage(allergy.id()))
            .extracting(EpisodicEntry::text)
            .containsExactly(left.get(0));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void forgettingACorrectedEmailTakesTheEarlierAddressToo(boolean isCorrectedInChat) {
    chat(memory, CHAT, "My email is ann@old.example.", "I will write to ann@old.example.");
    if (isCorrectedInChat) {
      chat(memory, CHAT, "Sorry, my email is ann@new.example.", "Noted.");
    } else {
      memory.facts(ANN).correct(factWith("old").id(), "ann@new.example");
    }

    memory.forget(ANN, memory.facts(ANN).get("email").orElseThrow().id());

    assertThat(stored(store, ANN))
        .doesNotContain("old.example", "new.example")
        .contains("I will write to");
  }

  @Test
  void forgettingTakesNoOtherLikingNoOtherPersonsValueAndNoChanceNumber() {
    chat(memory, CHAT, "I live in Leeds. I like jazz. I like opera.", "Noted.");
    chat(memory, CHAT, "My sister Mia lives in Leeds.", "Noted.");
    chat(memory, CHAT, "Give me 3 ideas.", "Here are 3.");
    SemanticFact seats = memory.facts(ANN).put("seats", "3");

    Stream.of(memory.facts(ANN).get("location").orElseThrow(), factWith("jazz"), seats)
        .forEach(fact -> memory.forget(ANN, fact.id()));

    assertThat(texts(memory, ANN))
        .contains(
            "I live in [forgotten]. I like [forgotten]. I like opera.",
            "My sister Mia lives in Leeds.",
            "Give me 3 ideas.");
    assertThat(memory.facts(ANN).about("Mia").list())
        .extracting(SemanticFact::value)
        .containsExactly("Leeds");
    assertThat(memory.forget(BOB, factWith("opera").id()).facts()).isZero();
  }

  static Stream<List<String>> requests() {
    return Stream.of(
        List.of("I have diabetes.", "Forget that."),
        List.of("I have diabetes.", "What a day.", "Please forget that I have diabetes."),
        List.of(
            "The diabetes makes mornings hard.", "Could you delete what I said about diabetes?"),
        List.of("Please don't remember this, but I have diabetes."),
        List.of("I have diabetes.", "Forget everything you know about me.", "Yes."));
  }

  @ParameterizedTest
  @MethodSource("requests")
  void aRequestWithholdsUntilItIsUndone(List<String> messages) {
    messages.forEach(message -> chat(memory, CHAT, message, answerTo(message)));
    assertThat(offered(memory)).doesNotContain("diabetes");
    assertThat(texts(memory, ANN)).containsAll(messages);

    memory.undoForgetRequest(ANN, memory.forgetRequests(ANN).get(0).id());

    assertThat(offered(memory)).contains(messages.get(0));
    assertThat(texts(memory, ANN)).containsAll(messages).hasSize(2 * messages.size());
    assertThat(memory.forgetRequests(ANN)).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("requests")
  void withTheSettingARequestErases(List<String> messages) {
    try (Engram erasing = open(true)) {
      erasing.facts(ANN).put("plan_tier", "Free");
      messages.forEach(message -> chat(erasing, CHAT, message, answerTo(message)));
      erasing.flush();

      assertThat(stored(store, ANN)).doesNotContain("diabetes");
      assertThat(erasing.facts(ANN).get("plan_tier")).isPresent();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRequestTakesOnlyWhatItNamesAndWhatIsSaidAgainCounts(boolean erases) {
    try (Engram memory = open(erases)) {
      chat(memory, CHAT, "My phone number is 555-0142 and I am allergic to peanuts.", "Noted.");
      chat(memory, CHAT, "Please forget my phone number. I live in Leeds.", "Done.");
      memory.flush();

      assertThat(memory.facts(ANN).list())
          .extracting(SemanticFact::value)
          .containsExactlyInAnyOrder("peanuts", "Leeds");
      assertThat(memory.recall(ANN, "What is my phone number?").asPrompt()).doesNotContain("0142");

      chat(memory, CHAT, "My phone number is 555-0142.", "Noted.");
      assertThat(memory.recall(ANN, "What is my phone number?").asPrompt()).contains("0142");
    }
  }

  @Test
  void oneRequestCanNameSeveralThings() {
    chat(memory, CHAT, "My phone number is 555-0142.", "Noted.");
    chat(memory, CHAT, "My email is ann@example.org. I live in Leeds.", "Noted.");

    chat(memory, CHAT, "Forget my phone number and my email.", "Done.");

    assertThat(memory.facts(ANN).list()).extracting(SemanticFact::value).containsExactly("Leeds");
  }

  @Test
  void aRecallOutsideATurnLacksTheMemoryAndChangesNothing() {
    chat(memory, CHAT, "I am allergic to peanuts.", "Noted.");
    chat(memory, CHAT, "My name is Ann Okoro.", "Noted.");

    assertThat(memory.recall(CHAT, "Forget that.").asPrompt())
        .doesNotContain("Okoro")
        .contains("not stored yet");
    assertThat(memory.recall(CHAT, "Forget my shoe size.").asPrompt())
        .contains("peanuts", "Okoro", "nothing has been forgotten");
    assertThat(memory.recall(CHAT, "Forget my allergy.").asPrompt())
        .contains("peanuts", "nothing has been forgotten", "asking whether");
    assertThat(memory.forgetRequests(ANN)).isEmpty();
  }

  @Test
  void idiomsChangeNothingAndARequestToRememberIsAnImportantStatement() {
    chat(memory, CHAT, "My phone number is 555-0142.", "Noted.");
    chat(memory, CHAT, "Forget it, let's move on", "Sure.");
    chat(memory, CHAT, "I always forget my phone number", "It happens.");
    chat(memory, CHAT, "Remember that the spare key is under the blue pot.", "I will.");

    assertThat(memory.facts(ANN).get("phone")).isPresent();
    assertThat(memory.episodes(ANN).byId("t4.q").orElseThrow().importance())
        .isGreaterThanOrEqualTo(0.8);
    assertThat(memory.overview(ANN).statements())
        .extracting(Hit::passage)
        .anyMatch(text -> text.contains("blue pot"));
  }

  @Test
  @Timeout(value = 2, unit = MINUTES, threadMode = SEPARATE_THREAD)
  void aFlushEndsAndErasesNothingWhenAnEvictedConversationIsWithheld() {
    MemoryScope unnamed = MemoryScope.visitor("web").conversation("web");
    try (Engram erasing = open(true)) {
      chat(erasing, unnamed, "I like jazz.", "Noted.");
      erasing.chat().windows().evict(unnamed);

      erasing.flush();

      assertThat(erasing.episodes(unnamed).list(10).items())
          .hasSize(2)
          .allMatch(episode -> erasing.episodes(unnamed).isWithheld(episode.id()));
    }
  }

  private static String answerTo(String message) {
    if (message.contains("everything")) {
      return "Shall I forget all that you have told me?";
    }
    return message.contains("diabetes") ? "About your diabetes: noted." : "Fine.";
  }

  private static String offered(Engram memory) {
    return Stream.of(
            memory.recall(ANN, "What did I say about diabetes?").asPrompt(),
            memory.recall(ANN, "Suggest a dessert").asPrompt(),
            memory.overview(ANN).asPrompt(),
            memory.facts(ANN).list().toString(),
            window(memory, CHAT).toString(),
            MemoryTools.LIST_RECENT.call(new TestCaller(memory, ANN, "test"), "{}").text())
        .collect(joining("\n"));
  }

  private SemanticFact factWith(String value) {
    return memory.facts(ANN).list().stream()
        .filter(fact -> fact.value().contains(value))
        .findFirst()
        .orElseThrow();
  }

  private void chat(Engram to, MemoryScope scope, String question, String answer) {
    complete(to.chat(), scope, "t" + ++turns, question, answer, 20);
  }

  private Engram open(boolean erases) {
    return Fixtures.engine(store, settings -> settings.keywordOnly().eraseOnRequest(erases));
  }
}
