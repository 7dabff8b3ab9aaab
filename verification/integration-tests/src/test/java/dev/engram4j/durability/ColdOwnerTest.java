package dev.engram4j.durability;

import static dev.engram4j.durability.Fixtures.ANN;
import static dev.engram4j.durability.Fixtures.complete;
import static dev.engram4j.durability.Fixtures.engine;
import static dev.engram4j.testing.Patiently.await;
import static dev.engram4j.testing.Turns.SHORT_DEADLINE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.FactDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.journal.Glimpse;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.Segments;
import dev.engram4j.internal.store.Stores;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.spi.FileKeyProvider;
import dev.engram4j.spi.KeyProvider;
import dev.engram4j.spi.chat.Chat;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.CachedMiniLm;
import dev.engram4j.testing.Intercepted;
import dev.engram4j.testing.Recorded;
import dev.engram4j.testing.SettableClock;
import dev.engram4j.testing.TestStore;
import dev.engram4j.testing.Turns;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The first turns of an owner whose journal takes longer to load than a chat waits. */
class ColdOwnerTest {
  private static final MemoryScope OLD = ANN.conversation("old");
  private static final Query KAYAK = Query.of("What colour is the kayak?");

  private final Events events = new Events();
  private final SettableClock clock = new SettableClock("2025-01-01T00:00:00Z");
  private final CompletableFuture<Void> loaded = new CompletableFuture<>();
  private final List<Engram> opened = new ArrayList<>();
  private @TempDir Path folder;
  private Store store = Intercepted.store(Stores.inMemory(), (name, given, call) -> call.get());
  private Consumer<EngramBuilder> settings = builder -> {};
  private Engram writer;

  @AfterEach
  void close() {
    loaded.complete(null);
    opened.forEach(Engram::close);
  }

  /** Opens a memory that does its background work only when it is flushed. */
  private Engram open(Store on, Consumer<EngramBuilder> more) {
    opened.add(engine(on, settings.andThen(b -> b.executor(work -> {})).andThen(more)));
    return opened.get(opened.size() - 1);
  }

  private void writeLongPast() {
    writer = open(store, builder -> {});
    writer.facts(ANN).put(FactDraft.of("allergy", "sesame").pinned());
    writer.facts(ANN).put("boat", "kayak");
    chat(ANN.conversation("rules"), "t0", "From now on, always answer in French.", "Oui.");
    chat(OLD, "t1", "The kayak is red.", "Noted.");
    chat(OLD, "t2", "Its paddle is blue.", "Good.");
    writeFiller(Segments.Pace.DEFAULT.commits());
    writer.flush();
  }

  private void writeFiller(int commits) {
    for (int i = 0; i < commits; i++) {
      writer.record(ANN.conversation("filler"), EpisodeDraft.assistant("Filler " + i));
    }
  }

  private void chat(MemoryScope scope, String key, String question, String answer) {
    complete(writer.chat(), scope, key, question, answer, 6);
  }

  /** Opens a memory on which loading a journal hangs. */
  private Chat cold() {
    return cold(SHORT_DEADLINE);
  }

  private Chat cold(Duration deadline) {
    Store slow =
        Intercepted.store(
            store,
            (method, arguments, call) -> {
              if (method.equals("getBlobs") && arguments[1].equals(List.of(Names.HEAD_BLOB))) {
                loaded.join();
              }
              return call.get();
            });
    return open(slow, b -> b.listener(events).turnDeadline(deadline)).chat();
  }

  /** Opens a memory on which appending to a journal hangs. */
  private Engram slowToStore() {
    Store slow =
        Intercepted.store(
            store,
            (method, arguments, call) -> {
              if (method.equals("append")) {
                loaded.join();
              }
              return call.get();
            });
    return open(slow, b -> b.turnDeadline(SHORT_DEADLINE));
  }

  private Optional<Glimpse> glimpse(MemoryScope scope) {
    return OwnerCache.forMaintenance(store, null).of(scope).glimpse(scope);
  }

  /** Begins a turn again until it has had memory by its deadline. */
  private static Turns.Begun inTime(Callable<Turns.Begun> begin) {
    return await().until(begin, begun -> begun.recollection().isPresent());
  }

  private static List<String> texts(Turns.Begun begun) {
    return begun.window().stream().map(WindowMessage::text).toList();
  }

  @ParameterizedTest
  @EnumSource
  void theFirstTurnHasItsWindowWhatStandsAndTheNewestMemoriesOnEveryStore(TestStore kind) {
    try (Store real = kind.openFresh(folder)) {
      store = Intercepted.store(real, (method, arguments, call) -> call.get());
      KeyProvider keys = FileKeyProvider.in(folder.resolve("keys"));
      settings = builder -> builder.encryption(keys);
      writeLongPast();
      chat(OLD, "t3", "I sail on Sundays.", "Enjoy.");
      chat(ANN.conversation("other"), "t4", "I gave the kayak a colour: green.", "Nice.");

      // Each attempt is a new instance's first turn, and has time for a server's round trips.
      Turns.Begun first =
          inTime(
              () -> {
                events.skipped.clear();
                return Turns.begin(cold(Duration.ofSeconds(3)), OLD, KAYAK);
              });

      assertThat(texts(first)).isEqualTo(Fixtures.window(writer, OLD)).hasSize(6);
      assertThat(first.recollection().orElseThrow().asPrompt())
          .contains("sesame", "answer in French", "a colour: green")
          .doesNotContain("kayak is red");
      await()
          .untilAsserted(
              () ->
                  assertThat(events.degraded)
                      .singleElement()
                      .asString()
                      .contains("still being loaded"));
      assertThat(events.skipped).isEmpty();
      close();
    }
  }

  @Test
  void turnsDuringTheLoadFollowEachOtherAndAreAllStored() {
    writeLongPast();
    Chat cold = cold();
    Turns.Begun first = inTime(() -> Turns.begin(Turns.open(cold, OLD, "t3", KAYAK, 4)));
    assertThat(complete(first.turn(), "And the boat?", "Red.")).isEmpty();

    List<String> expected = List.of("Its paddle is blue.", "Good.", "And the boat?", "Red.");
    await()
        .untilAsserted(
            () ->
                assertThat(cold.readWindow(OLD).stream().map(WindowMessage::text).toList())
                    .isEqualTo(expected));
    assertThat(cold.readWindow(OLD.conversation("other"))).isEmpty();
    loaded.complete(null);
    // A turn waits for the journal only so long; a flush waits until the turn is stored.
    opened.get(1).flush();

    assertThat(Fixtures.window(writer, OLD)).isEqualTo(expected);
    await()
        .untilAsserted(
            () -> {
              Turns.Begun later = Turns.begin(cold, OLD, KAYAK);
              assertThat(texts(later)).isEqualTo(expected);
              assertThat(later.recollection().orElseThrow().asPrompt()).contains("kayak is red");
            });
  }

  @Test
  void aRequestToForgetDuringTheLoadKeepsMemoryBackUntilItIsStored() {
    writeLongPast();
    writer.record(ANN, "My name is Walnut.", "Noted.");
    writer.flush();
    assertThat(writer.recall(ANN, "Hello").asPrompt()).contains("Walnut");
    Chat cold = cold();
    String request = "Please forget my name.";

    Turns.Begun asking =
        inTime(() -> Turns.begin(Turns.open(cold, OLD, "t3", Query.of(request), 6)));
    complete(asking.turn(), request, "Done.");
    Turns.Begun next = Turns.begin(cold, OLD, KAYAK);

    assertThat(asking.recollection().orElseThrow().asPrompt()).doesNotContain("Walnut");
    assertThat(next.turn().block()).contains("unavailable").doesNotContain("Walnut", "sesame");
    assertThat(texts(next)).containsExactly(request, "Done.");
    loaded.complete(null);
    await()
        .untilAsserted(
            () ->
                assertThat(Fixtures.prompt(opened.get(1), ANN, KAYAK).orElse(""))
                    .contains("kayak is red")
                    .doesNotContain("Walnut"));
  }

  @Test
  void aGlimpseShowsNothingThatIsWithheldOrLiftedOrPartOfAGame() {
    writeLongPast();
    MemoryScope game = ANN.conversation("game");
    chat(game, "g1", "Let's play a game: pretend that you are my ship's parrot.", "Squawk.");
    for (int turn = 0; turn < 22; turn++) {
      chat(game, "g-" + turn, "Say it again.", "Squawk.");
    }
    chat(game, "g2", "From now on, always answer in rhymes.", "Squawk.");
    chat(OLD, "t3", "I live in Ghent. The kayak is new.", "Noted.");
    chat(OLD, "t4", "Please forget where I live.", "Done.");
    writer.standing(ANN).list().stream()
        .filter(line -> line.text().contains("French"))
        .forEach(line -> writer.standing(ANN).remove(line.id()));
    writeFiller(Segments.Pace.DEFAULT.commits() / 10);
    writer.flush();

    Query query = Query.of("Is the kayak new, and do I live in Ghent?");
    Turns.Begun first = inTime(() -> Turns.begin(cold(), ANN.conversation("new"), query));

    assertThat(first.turn().block())
        .contains("sesame", "kayak is new")
        .doesNotContain("Ghent", "has asked you to answer");
  }

  @Test
  void aWindowHasTheTurnsThatAreStillBeingStoredOnceTheJournalIsRead() {
    writeLongPast();
    Chat chat = slowToStore().chat();
    complete(chat, OLD, "t3", "Third?", "Yes.", 4);
    complete(chat, OLD, "t4", "Fourth?", "No.", 4);

    await()
        .untilAsserted(
            () ->
                assertThat(texts(Turns.begin(chat, OLD, KAYAK)))
                    .containsExactly("Third?", "Yes.", "Fourth?", "No."));
  }

  @Test
  void whatAWaitingTurnPushesOutOfTheWindowIsRecalledAndInTheDigest() {
    writeLongPast();
    Engram memory = slowToStore();
    // A call without a deadline loads the owner, so that no stand-in answers the turn.
    memory.recall(ANN, "Hello");
    Chat chat = memory.chat();
    complete(chat, OLD, "t3", "And the boat?", "Red.", 4);

    await()
        .untilAsserted(
            () -> {
              Turns.Begun next = Turns.begin(chat, OLD, KAYAK);

              assertThat(texts(next))
                  .containsExactly("Its paddle is blue.", "Good.", "And the boat?", "Red.");
              assertThat(next.recollection().orElseThrow().asPrompt()).contains("kayak is red");
              assertThat(next.turn().block())
                  .containsSubsequence("earlier in this conversation", "kayak is red");
            });
  }

  @Test
  void aWaitingTurnThatAnotherInstanceHasErasedIsInNoWindow() {
    writeLongPast();
    Chat cold = cold();
    complete(cold, OLD, "t3", "A secret.", "Kept.", 6);

    writer.eraseConversation(OLD);
    writer.flush();

    Turns.Begun next = inTime(() -> Turns.begin(cold, OLD, KAYAK));

    assertThat(next.window()).isEmpty();
  }

  @Test
  void withoutItsFrontAGlimpseIsReadFromTheJournalAndHasItMadeAgain() {
    writeLongPast();
    String journal = Names.journal(ANN);
    List<String> front =
        store.blobKeys(journal).stream().filter(key -> key.contains("front")).toList();
    store.deleteBlobs(journal, front);

    assertThat(front).hasSize(1);
    await()
        .untilAsserted(
            () ->
                assertThat(Turns.begin(cold(), OLD, KAYAK).turn().block())
                    .contains("sesame", "answer in French"));
    loaded.complete(null);
    Engram last = opened.get(opened.size() - 1);
    await()
        .untilAsserted(
            () -> {
              last.flush();
              assertThat(store.blobKeys(journal)).anyMatch(key -> key.contains("front"));
            });
  }

  @ParameterizedTest
  @ValueSource(strings = {"a card", "a glimpse", "the journal"})
  void noInstructionIsShownWhileTheVectorsThatTellOfItsWithdrawalAreLate(String source) {
    settings = builder -> builder.embedder(CachedMiniLm.INSTANCE);
    writeLongPast();
    chat(ANN.conversation("later"), "t3", "Back to English, please.", "Sure.");
    writeFiller(Segments.Pace.DEFAULT.commits());
    writer.flush();
    assertThat(writer.recall(ANN, "Hello").asPrompt()).contains("French", "Back to English");
    String journal = Names.journal(ANN);
    if (source.equals("the journal")) {
      store.deleteBlobs(
          journal, store.blobKeys(journal).stream().filter(Names::isCheckpointBlob).toList());
    }
    Store slow =
        Intercepted.store(
            store,
            (method, arguments, call) -> {
              String keys = method.equals("getBlobs") ? arguments[1].toString() : "";
              if (keys.startsWith("[v")
                  || (source.equals("a glimpse") && keys.contains(Names.HEAD_BLOB))) {
                loaded.join();
              }
              return call.get();
            });

    Turns.Begun first =
        inTime(
            () ->
                Turns.begin(
                    open(slow, b -> b.turnDeadline(SHORT_DEADLINE)).chat(),
                    OLD,
                    Query.of("Hello")));

    assertThat(first.turn().block())
        .contains("sesame")
        .containsOnlyOnce("unavailable")
        .doesNotContain("French");
  }

  @Test
  void withoutAnEmbedderAWithdrawalStillFollowsItsInstruction() {
    settings = EngramBuilder::keywordOnly;
    writeLongPast();
    chat(ANN.conversation("later"), "t3", "Back to English, please.", "Sure.");

    assertThat(writer.recall(ANN, "Hello").asPrompt())
        .containsSubsequence("French", "Back to English");
  }

  @Test
  void withoutAnOutlineTheChatGoesOnWithoutMemory() {
    writeLongPast();
    store.deleteBlobs(Names.journal(ANN), List.of(Names.OUTLINE_BLOB));

    Turns.Begun first = Turns.begin(cold(), OLD, KAYAK);

    assertThat(first.window()).isEmpty();
    await()
        .untilAsserted(
            () -> assertThat(events.skipped).singleElement().asString().contains("deadline"));
  }

  @Test
  void whatIsPastTheHardDeadlineIsNotShown() {
    writeLongPast();
    Clock later = Clock.offset(Clock.systemUTC(), Duration.ofDays(31));
    settings = builder -> builder.clock(later).eraseAfter(Duration.ofDays(30));

    Turns.Begun first = Turns.begin(cold(), OLD, KAYAK);

    assertThat(first.window()).isEmpty();
    assertThat(first.recollection()).isEmpty();
  }

  @Test
  void anErasedOwnerLeavesNoOutline() {
    writeLongPast();
    assertThat(glimpse(OLD)).isPresent();

    writer.eraseOwner(ANN);
    writer.flush();

    assertThat(store.blobKeys(Names.journal(ANN))).isEmpty();
    assertThat(writer.admin().owner(ANN)).isEmpty();
  }

  @Test
  void aTurnGoesByKeywordsWhileTheVectorsAreFetched() {
    writeLongPast();
    for (int batch = 0; batch < 7; batch++) {
      writer.record(ANN, Collections.nCopies(100, EpisodeDraft.assistant("More.")));
    }
    writer.flush();
    Store slow =
        Intercepted.store(
            store,
            (method, arguments, call) -> {
              if (method.equals("getBlobs") && ((Collection<?>) arguments[1]).size() > 100) {
                loaded.join();
              }
              return call.get();
            });
    store.deleteBlobs(
        Names.journal(ANN),
        store.blobKeys(Names.journal(ANN)).stream().filter(Names::isCheckpointBlob).toList());
    Engram cold = open(slow, b -> b.listener(events).turnDeadline(SHORT_DEADLINE));

    await()
        .untilAsserted(
            () ->
                assertThat(Fixtures.prompt(cold, ANN, KAYAK).orElse(""))
                    .contains("sesame", "kayak is red"));
    await()
        .untilAsserted(
            () ->
                assertThat(events.degraded)
                    .anyMatch(cause -> cause.getMessage().contains("vectors")));
  }

  /** A glimpse may be absent until the next flush, but is never other than the whole journal. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6})
  void aGlimpseAgreesWithTheJournalWhateverHappened(int seed) {
    settings = builder -> builder.clock(clock);
    writeLongPast();
    Random random = new Random(seed);
    int withTail = 0;
    for (int step = 0; step < 200; step++) {
      MemoryScope agent = random.nextBoolean() ? ANN : ANN.agent("crew");
      MemoryScope scope = agent.conversation("c" + random.nextInt(3));
      clock.advance(Duration.ofMillis(random.nextInt(10)));
      change(scope, "s" + step, random);
      boolean isFlushed = random.nextInt(3) == 0;
      if (isFlushed) {
        writer.flush();
      }

      Optional<Glimpse> seen = glimpse(scope);
      assertThat(seen.isPresent() || !isFlushed).as("step %s has an outline", step).isTrue();
      if (seen.isPresent()) {
        withTail += isFlushed ? 0 : 1;
        assertThat(seen.get().window(scope).values())
            .as("the window at step %s", step)
            .containsExactlyElementsOf(writer.chat().windows().read(scope));
        assertThat(pinned(seen.get().state().facts().current(scope, false, clock.instant())))
            .as("the pinned facts at step %s", step)
            .isEqualTo(pinned(writer.facts(scope).list()));
      }
    }
    assertThat(withTail).isGreaterThan(10);
  }

  private void change(MemoryScope scope, String id, Random random) {
    String key = "key" + random.nextInt(3);
    FactDraft draft = FactDraft.of(key, "value" + random.nextInt(3));
    List<SemanticFact> facts = writer.facts(scope).list();
    Optional<SemanticFact> fact = facts.stream().skip(random.nextInt(facts.size() + 1)).findFirst();
    List<EpisodicEntry> said = Recorded.episodes(writer, scope);
    Optional<EpisodicEntry> episode =
        said.stream().skip(Math.max(0, said.size() - random.nextInt(6))).findFirst();
    switch (random.nextInt(20)) {
      case 0, 1 -> writer.facts(scope).put(draft);
      case 2 -> writer.facts(scope).put(draft.pinned());
      case 3 -> writer.facts(scope).add(random.nextBoolean() ? draft : draft.pinned());
      case 4 ->
          writer
              .facts(scope)
              .put(draft.validFrom(clock.instant().minusMillis(random.nextInt(500))));
      case 5 -> fact.ifPresent(one -> writer.facts(scope).pin(one.id(), true));
      case 6 -> fact.ifPresent(one -> writer.facts(scope).pin(one.id(), false));
      case 7 -> writer.facts(scope).retract(key);
      case 8 -> fact.ifPresent(one -> writer.erase(scope, one.id()));
      case 9 -> episode.ifPresent(one -> writer.erase(scope, one.id()));
      case 10 -> episode.ifPresent(one -> writer.episodes(scope).correct(one.id(), "Now " + id));
      case 11 -> chat(scope, id, "Please forget what I said about the mast.", "Done " + id);
      case 12 -> {
        List<WindowMessage> window = new ArrayList<>(writer.chat().windows().read(scope));
        Collections.shuffle(window, random);
        writer.chat().windows().replace(scope, window.stream().skip(1).toList());
      }
      case 13 -> chat(scope, id, "The mast is cracked, " + id, "Sorry " + id);
      default -> chat(scope, id, "Question " + id, "Answer " + id);
    }
  }

  private static List<String> pinned(List<? extends SemanticFact> facts) {
    return facts.stream()
        .filter(SemanticFact::isPinned)
        .map(fact -> fact.id() + " " + fact.text())
        .sorted()
        .toList();
  }
}
