package dev.engram4j.scenarios;

import static dev.engram4j.scenarios.Traces.chat;
import static dev.engram4j.scenarios.Traces.export;
import static dev.engram4j.scenarios.Traces.uniqueWord;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact;
import dev.engram4j.Tally;
import dev.engram4j.internal.facts.grammar.LocalExtractor;
import dev.engram4j.internal.store.ChromaBrowser;
import dev.engram4j.internal.store.Stores;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.minilm.MiniLmEmbedder;
import dev.engram4j.spi.FactExtractor;
import dev.engram4j.spi.chat.Chat;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.store.StoreOptions;
import dev.engram4j.testing.TestStore;
import dev.engram4j.testing.Turns;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ForgettingTest {
  private static final MemoryScope ANN = MemoryScope.user("ann");
  private static final MemoryScope BO = MemoryScope.user("bo");
  private static final MemoryScope CY = MemoryScope.user("cy");
  private static final MemoryScope WEB = MemoryScope.visitor("web").conversation("web");

  @TempDir Path folder;

  private final String word = uniqueWord();

  @ParameterizedTest
  @EnumSource
  void forgettingABusyUserLeavesNothingOfThemInAnyLayerAndTheOthersWhole(TestStore kind)
      throws Exception {
    CompletableFuture<Void> extracting = new CompletableFuture<>();
    CompletableFuture<Void> erased = new CompletableFuture<>();
    FactExtractor slow =
        (episodes, known) -> {
          if (episodes.get(0).scope().owner().equals(ANN)) {
            extracting.complete(null);
            erased.orTimeout(2, TimeUnit.MINUTES).join();
          }
          return new LocalExtractor().extract(episodes, known);
        };
    String location = kind.freshLocation(folder);

    try (Engram memory = builder(location).extractor(slow).build();
        Engram twin = builder(location).extractFacts(false).build()) {
      chat(memory, BO.conversation("c"), "I live in Oslo.", "Nice.");
      chat(memory, CY.conversation("c"), "I live in Lima.", "Nice.");
      memory.flush();
      List<String> others = List.of(export(memory, BO), export(memory, CY));
      live(memory);
      extracting.get(2, TimeUnit.MINUTES);
      assertThat(memory.recall(ANN, word).asPrompt()).contains(word);
      assertThat(twin.recall(ANN, word).asPrompt()).contains(word);

      Tally tally = memory.eraseOwner(ANN);
      erased.complete(null);

      assertThat(List.of(tally.episodes(), tally.facts(), tally.windows()))
          .containsExactly(1_250, 1, 2);
      for (Engram instance : List.of(memory, twin)) {
        instance.flush();
        assertThat(instance.recall(ANN, word).asPrompt()).isEmpty();
        assertThat(export(instance, ANN).lines()).hasSize(2);
        assertThat(instance.chat().windows().read(WEB)).isEmpty();
        assertThat(List.of(export(instance, BO), export(instance, CY))).isEqualTo(others);
      }
      assertNothingStored(location, ANN);
      assertNothingStored(location, WEB);
      if (kind == TestStore.SQLITE) {
        assertThat(Traces.foundUnder(folder, word)).isEmpty();
      }
      if (kind == TestStore.CHROMA) {
        assertThat(new ChromaBrowser(location).documents(new MiniLmEmbedder().id()))
            .contains("I live in Oslo.")
            .noneMatch(document -> document.contains(word));
      }
    }
  }

  @Test
  void aBlankOrPartialScopeErasesNothing() {
    try (Engram memory = Engram.inMemory()) {
      memory.record(ANN, "Hello", "Hi");

      assertThatIllegalArgumentException()
          .isThrownBy(() -> memory.eraseOwner(MemoryScope.user(" ")));
      assertThatIllegalArgumentException().isThrownBy(() -> memory.eraseTenant(""));
      assertThatIllegalArgumentException()
          .isThrownBy(() -> memory.eraseOwner(ANN.conversation("c")));
      assertThat(memory.episodes(ANN).count()).isEqualTo(2);
    }
  }

  @Test
  void anErasedEpisodeLeavesItsNeighboursContextTheWindowItsFactsAndEveryFile() throws IOException {
    MemoryScope monday = ANN.conversation("monday");
    String location = TestStore.SQLITE.freshLocation(folder);
    try (Engram memory = builder(location).build()) {
      chat(memory, monday, "I'm allergic to peanuts.", "I'll keep that in mind.");
      chat(
          memory,
          monday,
          "I'm allergic to peanuts. My email is " + word + "@example.org.",
          "The picnic invitation is on its way.");
      chat(memory, monday, "Thanks.", "You're welcome.");
      memory.flush();
      SemanticFact email = memory.facts(ANN).get("email").orElseThrow();
      assertThat(memory.recall(ANN, "picnic invitation").asPrompt()).contains("My email is");
      assertThat(Traces.foundUnder(folder, word)).isNotEmpty();

      Tally tally = memory.erase(ANN, email.episodeIds().get(0));

      assertThat(List.of(tally.episodes(), tally.facts())).containsExactly(2, 1);
      assertThat(memory.recall(ANN, "picnic invitation").asPrompt())
          .doesNotContain("on its way", word);
      assertThat(memory.chat().windows().read(monday))
          .extracting(WindowMessage::text)
          .contains("Thanks.")
          .noneMatch(text -> text.contains(word));
      SemanticFact allergy = memory.facts(ANN).history().get(0);
      assertThat(memory.facts(ANN).history()).hasSize(1);
      assertThat(memory.facts(ANN).lineage(allergy.id()))
          .extracting(EpisodicEntry::text)
          .containsExactly("I'm allergic to peanuts.");
      assertThat(Traces.foundUnder(folder, word)).isEmpty();
    }
    try (Engram reopened = builder(location).build()) {
      assertThat(reopened.episodes(ANN).count()).isEqualTo(4);
    }
  }

  @Test
  void erasingATenantTakesEveryOwnerOfItAndNoOther() throws IOException {
    try (Engram memory = builder(TestStore.SQLITE.freshLocation(folder)).build()) {
      chat(memory, ANN.tenant("acme").conversation("c"), word, "Hi");
      chat(memory, MemoryScope.visitor("v").tenant("acme").conversation("c"), word, "Hi");
      chat(memory, ANN.tenant("acme2").conversation("c"), "Hello", "Hi");
      chat(memory, ANN.conversation("c"), "Hello", "Hi");

      assertThat(memory.eraseTenant("acme").episodes()).isEqualTo(4);
      memory.flush();

      assertThat(Traces.foundUnder(folder, word)).isEmpty();
      assertThat(memory.episodes(ANN.tenant("acme")).count()).isZero();
      assertThat(memory.episodes(ANN.tenant("acme2")).count()).isEqualTo(2);
      assertThat(memory.episodes(ANN).count()).isEqualTo(2);
    }
  }

  /** Gives Ann 1,250 episodes, a fact, a window, and a linked window under another owner. */
  private void live(Engram memory) {
    chat(memory, ANN.conversation("c"), "My email is " + word + "@example.org.", "Noted.");
    memory.facts(ANN).put("nickname", word);
    Chat chat = memory.chat();
    chat.windows().replace(WEB, List.of(WindowMessage.of(WindowMessage.Type.USER, word)));
    Turns.linked(chat, ANN.conversation("web"), "t", WEB).complete("", List.of());
    for (int batch = 0; batch < 24; batch++) {
      memory.record(
          ANN.agent("agent" + batch % 2).conversation("run" + batch),
          IntStream.range(0, 52).mapToObj(i -> EpisodeDraft.user(word + " " + i)).toList());
    }
  }

  private void assertNothingStored(String location, MemoryScope owner) {
    try (Store store = Stores.open(location, StoreOptions.defaults())) {
      String journal = Names.journal(owner);
      assertThat(store.blobKeys(journal)).isEmpty();
      assertThat(store.read(journal, 1, 1_000))
          .isNotEmpty()
          .noneMatch(commit -> new String(commit, ISO_8859_1).contains(word));
    }
  }

  private static EngramBuilder builder(String location) {
    return Engram.builder().store(location).turnDeadline(Duration.ofMinutes(1));
  }
}
