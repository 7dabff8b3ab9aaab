package dev.engram4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.engram4j.admin.Admin;
import dev.engram4j.admin.OwnerSummary;
import dev.engram4j.spi.FileKeyProvider;
import dev.engram4j.testing.SettableClock;
import dev.engram4j.testing.TestStore;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Lists of conversations, owners and tenants. */
class ListingsTest {
  private static final MemoryScope ANN = MemoryScope.user("ann");

  private final SettableClock clock = new SettableClock("2025-01-01T00:00:00Z");
  private final Engram memory = Engram.builder().inMemory().keywordOnly().clock(clock).build();
  private final Conversations conversations = memory.conversations(ANN);

  @AfterEach
  void close() {
    memory.close();
  }

  @Test
  void conversationsComeByLastActivityAPageAtATimeAndOnlyTheScopesOwn() {
    List.of("a", "b", "c", "d", "e").forEach(id -> say(id, "Hello"));
    say("b", "Back again");
    memory.record(ANN.conversation("imported"), EpisodeDraft.user("Long ago").time(Instant.EPOCH));
    memory.record(ANN.agent("coder").conversation("run"), "Fix it", "Done");
    memory.record(MemoryScope.user("bob").conversation("bobs"), "Hello", "Hi");
    conversations.erase("d");

    assertThat(all(() -> conversations.list(2), cursor -> conversations.list(2, cursor)))
        .extracting(Conversation::id)
        .containsExactly("b", "e", "c", "a", "imported");
    assertThat(memory.conversations(ANN.agent("coder")).list(9).items())
        .extracting(Conversation::id)
        .containsExactly("run");
    memory.episodes(ANN.conversation("b")).lastTurn().orElseThrow().retract();
    assertThat(conversations.list(1).items().get(0).id()).isEqualTo("e");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> conversations.list(2, "nonsense"))
        .withMessageContaining("cursor");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> conversations.list(0))
        .withMessageContaining("1 to 1000");
  }

  @Test
  void aTitleIsTheGistOrTheImportedOneUnlessRenamedAndIsNeverRecalled() {
    say("trip", "Hi");
    say("trip", "Help me plan\nthree days in Rome with two small children and a tight budget");
    memory.record(
        ANN.conversation("imported"),
        EpisodeDraft.user("Hello").metadata("title", "Kitchen plans"));
    assertThat(conversations.list(9).items())
        .extracting(Conversation::title)
        .containsExactlyInAnyOrder(
            "Kitchen plans", "Help me plan three days in Rome with two small children and…");
    Instant last = conversations.byId("trip").orElseThrow().lastActivity();
    clock.advance(Duration.ofDays(1));

    conversations.rename("trip", "Zanzibar");
    conversations.rename("trip", "Holiday <b>");

    Conversation trip = conversations.byId("trip").orElseThrow();
    assertThat(List.of(trip.title(), trip.lastActivity())).containsExactly("Holiday <b>", last);
    assertThat(conversations.transcript("trip"))
        .extracting(EpisodicEntry::role)
        .containsExactly(Role.USER, Role.ASSISTANT, Role.USER, Role.ASSISTANT);
    assertThat(memory.recall(ANN, "holiday Zanzibar").asPrompt())
        .doesNotContain("Holiday", "Zanzibar");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> conversations.rename("none", "x"))
        .withMessageContaining("no conversation");
    assertThatIllegalArgumentException().isThrownBy(() -> conversations.rename("trip", " "));
  }

  @ParameterizedTest
  @EnumSource
  void ownersAndTenantsOfAnEncryptedStoreAreListedAPageAtATimeWithoutTheErased(
      TestStore kind, @TempDir Path folder) {
    try (Engram stored =
        Engram.builder()
            .store(kind.freshLocation(folder))
            .keywordOnly()
            .clock(clock)
            .encryption(FileKeyProvider.in(folder.resolve("keys")))
            .build()) {
      List<MemoryScope> owners = new ArrayList<>(List.of(ANN, MemoryScope.visitor("v")));
      IntStream.range(0, 9).forEach(i -> owners.add(MemoryScope.user("u" + i).tenant("t" + i % 3)));
      owners.forEach(owner -> stored.record(owner.conversation("c"), "I live in Leeds.", "Noted"));
      stored.eraseTenant("t2");
      owners.removeIf(owner -> owner.tenant().equals(Optional.of("t2")));
      Admin admin = stored.admin();

      assertThat(all(() -> admin.owners(3), cursor -> admin.owners(3, cursor)))
          .extracting(OwnerSummary::owner)
          .containsExactlyInAnyOrderElementsOf(owners);
      assertThat(all(() -> admin.tenants(1), cursor -> admin.tenants(1, cursor)))
          .containsExactlyInAnyOrder("t0", "t1");
      assertThat(admin.tenant("t1").owners(9).items())
          .hasSize(3)
          .allMatch(one -> one.owner().tenant().orElseThrow().equals("t1"));
      OwnerSummary ann = admin.owner(ANN).orElseThrow();
      assertThat(
              List.of(ann.size().episodes(), ann.size().facts(), ann.lastActivity().orElseThrow()))
          .containsExactly(2, 1, clock.instant());
      assertThat(admin.owner(MemoryScope.user("unknown"))).isEmpty();
      assertThat(admin.tenant("t1").owner(ANN)).isEmpty();
      assertThatIllegalArgumentException().isThrownBy(() -> admin.tenant("t1").tenant("t0"));
      assertThatIllegalArgumentException().isThrownBy(() -> admin.owners(3, "' OR 1=1"));
    }
  }

  private void say(String conversation, String text) {
    clock.advance(Duration.ofMinutes(1));
    memory.record(ANN.conversation(conversation), text, "Fine");
  }

  private static <T> List<T> all(Supplier<Slice<T>> first, Function<String, Slice<T>> next) {
    List<T> items = new ArrayList<>();
    for (Slice<T> page = first.get(); page != null; page = page.next().map(next).orElse(null)) {
      items.addAll(page.items());
    }
    return items;
  }
}
