package dev.engram4j.durability;

import static dev.engram4j.durability.Fixtures.ANN;
import static dev.engram4j.durability.Fixtures.BOB;
import static dev.engram4j.testing.Patiently.await;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.admin.ProgressListener;
import dev.engram4j.internal.store.Stores;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.spi.chat.ChatTurn;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.Intercepted;
import dev.engram4j.testing.Recorded;
import dev.engram4j.testing.SettableClock;
import dev.engram4j.testing.TestStore;
import dev.engram4j.testing.Turns;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a chat gets while its store is down, and that nothing overtakes the turns that wait. */
class WaitingTurnsTest {
  private static final MemoryScope DINNER = ANN.conversation("dinner");
  private static final String NO_PAST = "memories of this user are unavailable";

  private final SettableClock clock = new SettableClock("2025-01-01T00:00:00Z");
  private final Events events = new Events();
  private final List<Engram> opened = new ArrayList<>();
  private Store store = Stores.inMemory();
  private volatile Predicate<String> fails = method -> false;
  private Engram memory = open(settings -> {});
  private int turns;

  @AfterEach
  void close() {
    opened.forEach(Engram::close);
    store.close();
  }

  @ParameterizedTest
  @EnumSource
  void aWarmChatKeepsItsWindowItsProfileAndItsWaitingTurns(TestStore kind, @TempDir Path folder) {
    store = kind.openFresh(folder);
    memory = open(settings -> {});
    say(ANN.conversation("old"), "I'm allergic to peanuts.");
    say(DINNER, "Give me a chicken recipe.");
    fails = method -> true;

    String first = say(DINNER, "Make it satay. I live in Ghent.");
    String second = say(ANN.conversation("new"), "Where do I live?");
    String third = say(DINNER, "And a dessert?");

    assertThat(first)
        .contains("peanuts", "chicken recipe", "storage is unavailable")
        .doesNotContain(NO_PAST);
    assertThat(second).contains("peanuts", "Ghent");
    assertThat(third).containsSubsequence("chicken recipe", "Make it satay");
    assertThat(events.skipped).isEmpty();
    assertThat(events.degraded).hasSize(3);

    fails = method -> false;
    memory.flush();
    assertThat(Recorded.texts(other(), ANN)).hasSize(10);
    awaitTheStore();
    assertThat(say(DINNER, "Thanks.")).contains("a dessert", "Ghent");
  }

  @Test
  void aStoreThatIsReadButNotWrittenServesTheWaitingTurnsToo() {
    say(DINNER, "I'm allergic to peanuts.");
    fails = method -> !method.equals("read") && !method.equals("getBlobs");

    say(DINNER, "I live in Ghent.");
    say(DINNER, "I moved to Lille.");

    assertThat(say(ANN.conversation("new"), "Where do I live?")).contains("peanuts", "Lille");
  }

  @Test
  void theCacheIsServedOnlyForSoLongAndTheModelIsThenToldWhatIsMissing() {
    memory = open(settings -> settings.serveCachedFor(Duration.ofMinutes(5)));
    say(DINNER, "I'm allergic to peanuts.");
    fails = method -> true;
    assertThat(say(DINNER, "Make it satay.")).contains("peanuts");

    clock.advance(Duration.ofMinutes(5));

    assertThat(say(DINNER, "And a dessert?"))
        .contains("Make it satay", NO_PAST)
        .doesNotContain("peanuts");
  }

  @Test
  void aColdChatKeepsItsOwnTurnsAndNobodyElses() {
    other().record(ANN, "I'm allergic to peanuts.", "Noted.");
    fails = method -> true;

    assertThat(say(DINNER, "I live in Ghent.")).contains(NO_PAST);
    assertThat(say(BOB.conversation("dinner"), "Where do I live?")).doesNotContain("Ghent");
    assertThat(say(ANN.conversation("new"), "Where do I live?")).contains("Ghent", NO_PAST);
  }

  @Test
  void aSharedSpaceIsServedFromTheCacheOrSaidToBeMissing() {
    MemoryScope wiki = MemoryScope.shared("wiki");
    memory.record(wiki, EpisodeDraft.event("The canteen closes at three."));
    say(DINNER, "Hello.");
    fails = method -> true;
    Query canteen = Query.of("When does the canteen close?");

    assertThat(Turns.begin(memory.chat(), DINNER, canteen.alsoRead(wiki)).turn().block())
        .contains("closes at three")
        .doesNotContain("shared memories");
    assertThat(
            Turns.begin(memory.chat(), DINNER, canteen.alsoRead(MemoryScope.shared("cold")))
                .turn()
                .block())
        .contains("shared memories are unavailable");
  }

  @Test
  void aWaitingRequestToForgetHoldsAtOnceAndIsNotCalledStored() {
    say(DINNER, "I live in Ghent.");
    say(DINNER, "I'm allergic to peanuts.");
    fails = method -> true;

    String asking = say(ANN.conversation("new"), "Please forget where I live.");
    String again = say(ANN.conversation("new"), "Please forget where I live.");

    assertThat(List.of(asking, again))
        .allSatisfy(
            prompt ->
                assertThat(prompt)
                    .contains("not stored yet")
                    .doesNotContain("now forgotten", "Ghent"));
    assertThat(say(DINNER, "Where do I live?")).contains("peanuts").doesNotContain("Ghent");
    fails = method -> false;
    memory.flush();
    assertThat(other().recall(ANN, "Where do I live?").asPrompt()).doesNotContain("Ghent");
    assertThat(memory.forgetRequests(ANN)).hasSize(1);
  }

  @Test
  void aWaitingRequestTakesWhatWaitsBeforeItAndCanBeUndone() {
    say(DINNER, "Hello.");
    fails = method -> true;
    say(DINNER, "I work as a nurse.");
    say(DINNER, "Please forget my job.");
    assertThat(peek(DINNER, "What do I work as?")).doesNotContain("nurse");

    assertThat(say(DINNER, "Undo that.")).contains("is undone");

    assertThat(peek(DINNER, "What do I work as?")).contains("nurse");
    assertThat(peek(ANN.conversation("new"), "Do I work as a nurse, or did I undo that?"))
        .contains("nurse")
        .doesNotContain("Undo that");
    say(DINNER, "Keep it, my kayak is red.");
    assertThat(peek(ANN.conversation("new"), "Is my kayak red?")).contains("kayak is red");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRequestForEverythingIsAskedAboutAndItsYesIsNotCalledStored(boolean isWarm) {
    say(isWarm ? memory : other(), DINNER, "I live in Ghent.", "Noted.");
    fails = method -> true;

    String asking =
        say(memory, DINNER, "Forget everything about me.", "Shall I forget everything?");
    String confirming = say(DINNER, "Yes.");

    assertThat(asking).contains("nothing has been forgotten", "asking whether");
    assertThat(confirming).contains("not stored yet").doesNotContain("Ghent");
    fails = method -> false;
    assertThat(memory.recall(ANN, "Where do I live?").asPrompt()).doesNotContain("Ghent");
  }

  @Test
  void everyCallFollowsTheWaitingTurnsOrFails() {
    say(DINNER, "I live in Ghent.");
    String ghent = memory.facts(ANN).list().get(0).id();
    fails = method -> method.equals("append");
    say(DINNER, "The kayak is red.");

    List<Runnable> calls =
        List.of(
            memory::flush,
            () -> memory.episodes(ANN).lastTurn(),
            () -> memory.facts(ANN).list(),
            () -> memory.recall(ANN, "kayak"),
            () -> memory.forget(ANN, ghent),
            () -> memory.merge(ANN, BOB),
            () -> memory.merge(BOB, ANN),
            () -> Fixtures.exported(memory, ANN),
            () -> Fixtures.window(memory, DINNER),
            () -> memory.chat().windows().withId("dinner"));

    assertThat(calls)
        .allSatisfy(
            call ->
                assertThatThrownBy(call::run).hasMessageContaining("still waiting to be stored"));
    assertThat(memory.episodes(BOB).count()).isZero();
  }

  @Test
  void regeneratingAfterAnOutageTakesBackTheTurnThatWaited() {
    say(DINNER, "The kayak is red.");
    duringAnOutage(() -> say(DINNER, "Make it satay."));

    memory.episodes(DINNER).lastTurn().orElseThrow().retract();

    assertThat(Fixtures.window(memory, DINNER)).containsExactly("The kayak is red.", "Answer 1.");
  }

  @Test
  void aForgottenFactTakesTheWaitingTurnThatRepeatsIt() {
    say(DINNER, "I live in Ghent.");
    String ghent = memory.facts(ANN).list().get(0).id();
    duringAnOutage(() -> say(DINNER, "As I said, I live in Ghent."));

    memory.forget(ANN, ghent);

    assertThat(Fixtures.exported(memory, ANN)).doesNotContain("Ghent");
  }

  @Test
  void aMergeTakesAlongTheVisitorsTurnsThatWaitOrAreUnderWay() {
    MemoryScope visitor = MemoryScope.visitor("cookie");
    duringAnOutage(() -> say(visitor.conversation("chat"), "I live in Ghent."));
    ChatTurn signingIn =
        Turns.begin(memory.chat(), visitor.conversation("chat"), Query.of("Hi")).turn();
    clock.advance(Duration.ofSeconds(1));

    memory.merge(visitor, ANN);
    Fixtures.complete(signingIn, "Sign me in.", "Done.");
    say(visitor.conversation("chat"), "Somebody else is here.");

    assertThat(Fixtures.window(memory, ANN.conversation("chat")))
        .containsExactly("I live in Ghent.", "Answer 1.", "Sign me in.", "Done.");
    assertThat(Recorded.texts(memory, visitor))
        .containsExactly("Somebody else is here.", "Answer 2.");
  }

  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, true", "false, false"})
  void aPurgeOrATenantsErasureStopsEvenAnOwnersFirstTurn(boolean purges, boolean isHere) {
    MemoryScope cy = MemoryScope.user("cy").tenant("acme");
    MemoryScope di = MemoryScope.user("di").tenant("other");
    fails = method -> true;
    say(cy.conversation("c"), "I live in Ghent.");
    say(di.conversation("c"), "I live in Lille.");
    fails = method -> !isHere;
    clock.advance(Duration.ofSeconds(1));

    Engram erasing = isHere ? memory : other();
    var unused =
        purges
            ? erasing.admin().tenant("acme").purge(clock.instant(), ProgressListener.NONE)
            : erasing.eraseTenant("acme");
    fails = method -> false;

    assertThat(memory.episodes(cy).count()).isZero();
    assertThat(memory.episodes(di).count()).isEqualTo(2);
    say(cy.conversation("c"), "I am back.");
    assertThat(memory.episodes(cy).count()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "Hello. | Please forget where I live. |",
        "I live in Ghent. | Please forget where I live. |",
        "Hello. | Please forget what I said about Ghent. |",
        "I like jazz. | Forget everything you know about me. | Yes."
      })
  void aRequestOnAnotherInstanceOutranksATurnThatWaitedHere(
      String stored, String request, String yes) {
    say(DINNER, stored);
    fails = method -> true;
    say(DINNER, "I live in Ghent.");
    say(DINNER, "I'm allergic to peanuts.");
    Engram other = other();
    say(
        other,
        ANN.conversation("phone"),
        request,
        yes == null ? "Done." : "Shall I forget everything?");
    Optional.ofNullable(yes)
        .ifPresent(word -> say(other, ANN.conversation("phone"), word, "Done."));
    fails = method -> false;

    awaitTheStore();
    assertThat(peek(DINNER, "Where do I live?")).contains("peanuts").doesNotContain("Ghent");

    say(DINNER, "I live in Ghent.");
    assertThat(peek(ANN.conversation("new"), "Where do I live?")).contains("Ghent");
  }

  @Test
  void aFactThatAnotherInstanceErasedIsNotBroughtBackByATurnThatWaitedHere() {
    say(DINNER, "I live in Ghent.");
    fails = method -> true;
    say(DINNER, "I live in Ghent. I'm allergic to peanuts.");
    clock.advance(Duration.ofSeconds(1));
    Engram other = other();
    other.forget(ANN, other.facts(ANN).list().get(0).id());
    fails = method -> false;

    assertThat(Fixtures.exported(memory, ANN)).contains("peanuts").doesNotContain("Ghent");
  }

  @Test
  void aRequestThatIsSlowToStoreTakesNothingThatIsSaidAfterIt() {
    CompletableFuture<Void> answered = new CompletableFuture<>();
    Engram slow =
        open(
            (method, arguments, call) -> {
              if (arguments != null && arguments[0].equals(Names.journal(ANN))) {
                answered.join();
              }
              return call.get();
            },
            settings -> settings.turnDeadline(Duration.ofMillis(50)));
    say(slow, DINNER, "Please forget where I live.", "Done.");
    say(slow, DINNER, "I live in Ghent.", "Noted.");
    clock.advance(Duration.ofSeconds(1));

    answered.complete(null);

    assertThat(slow.recall(ANN, "Where do I live?").asPrompt()).contains("Ghent");
  }

  @Test
  void theSameMessageTwiceIsKeptTwice() {
    List<WindowMessage> yes = List.of(WindowMessage.of(WindowMessage.Type.USER, "Yes."));
    memory.chat().appendToWindow(DINNER, yes, 20);
    fails = method -> true;

    memory.chat().appendToWindow(DINNER, yes, 20);
    memory.chat().appendToWindow(DINNER, yes, 20);

    assertThat(memory.chat().readWindow(DINNER)).hasSize(3);
    fails = method -> false;
    assertThat(Fixtures.window(memory, DINNER)).hasSize(3);
  }

  @Test
  void oneOwnersHugeTurnsPushOutNoShortTurn() {
    fails = method -> true;
    for (int i = 0; i < 5; i++) {
      say(BOB.conversation("c"), "Short " + i + ".");
    }
    say(DINNER, "Short too.");
    List<WindowMessage> huge =
        List.of(WindowMessage.of(WindowMessage.Type.USER, "x".repeat(11_000_000)));

    for (int i = 0; i < 4; i++) {
      memory.chat().appendToWindow(ANN.conversation("huge" + i), huge, 20);
    }

    await().untilAsserted(() -> assertThat(events.lost).hasSize(2));
    fails = method -> false;
    assertThat(memory.episodes(BOB).count()).isEqualTo(10);
    assertThat(memory.episodes(ANN).count()).isEqualTo(2);
  }

  /** Chats leave the store alone until a probe has found it back. */
  private void awaitTheStore() {
    await().until(() -> !peek(DINNER, "Hello.").contains("unavailable"));
  }

  private void duringAnOutage(Runnable chat) {
    fails = method -> true;
    chat.run();
    clock.advance(Duration.ofSeconds(1));
    fails = method -> false;
  }

  /** Plays a turn, and returns all that the model is sent beside the message. */
  private String say(MemoryScope scope, String message) {
    return say(memory, scope, message, "Answer " + (turns + 1) + ".");
  }

  private String say(Engram on, MemoryScope scope, String message, String answer) {
    clock.advance(Duration.ofSeconds(1));
    ChatTurn turn = Turns.open(on.chat(), scope, "t" + ++turns, Query.of(message), 20);
    turn.userSaid(message, null);
    String prompt = promptOf(Turns.begin(turn));
    Fixtures.answer(turn, message, answer);
    return prompt;
  }

  private String peek(MemoryScope scope, String message) {
    return promptOf(Turns.begin(memory.chat(), scope, Query.of(message)));
  }

  private static String promptOf(Turns.Begun begun) {
    return begun.window().stream().map(WindowMessage::text).collect(joining("\n", "", "\n"))
        + begun.turn().block();
  }

  private Engram open(Consumer<EngramBuilder> more) {
    return open(
        (method, arguments, call) -> {
          if (fails.test(method)) {
            throw Fixtures.fault();
          }
          return call.get();
        },
        more.andThen(settings -> settings.listener(events)));
  }

  /** Opens another instance, which has the store all along. */
  private Engram other() {
    return open((method, arguments, call) -> call.get(), settings -> {});
  }

  private Engram open(Intercepted.Interceptor faults, Consumer<EngramBuilder> more) {
    opened.add(
        Fixtures.engine(
            Intercepted.store(store, faults), more.andThen(settings -> settings.clock(clock))));
    return opened.get(opened.size() - 1);
  }
}
