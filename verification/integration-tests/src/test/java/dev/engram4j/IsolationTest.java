package dev.engram4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.engram4j.spi.chat.Identity;
import java.util.List;
import org.junit.jupiter.api.Test;

class IsolationTest extends OnSqlite {

  @Test
  void usersWithTheSameConversationIdShareNothingAndCannotReachEachOtherById() {
    MemoryScope u1 = MemoryScope.user("u1").conversation("chat");
    MemoryScope u10 = MemoryScope.user("u10").conversation("chat");
    String episode =
        chat(u1, "The locker code is in the blue vase", "Noted", 10).episodes().get(0).id();
    String fact = memory.facts(u1).put("locker", "blue vase").id();

    assertThat(window(u10)).isEmpty();
    assertThat(memory.recall(u10, "Where is the locker code?").isEmpty()).isTrue();
    assertThat(memory.episodes(u10).byId(episode)).isEmpty();
    assertThat(memory.facts(u10).byId(fact)).isEmpty();
    assertThat(memory.erase(u10, episode).episodes()).isZero();
    assertThat(memory.erase(u10, fact).facts()).isZero();

    assertThat(memory.recall(u1, "Where is the locker code?").episodes())
        .extracting(EpisodicEntry::id)
        .contains(episode);
    assertThat(memory.facts(u1).byId(fact)).isPresent();
  }

  @Test
  void metadataNamedLikeAnOwnerFieldMovesNothing() {
    memory.record(
        ANN,
        EpisodeDraft.user("hello")
            .metadata("owner", "bob")
            .metadata("user", "bob")
            .metadata("agent", "spy"));
    restart();

    assertThat(texts(MemoryScope.user("bob"))).isEmpty();
    assertThat(memory.episodes(ANN).list(5).items())
        .singleElement()
        .extracting(EpisodicEntry::scope)
        .isEqualTo(ANN);
  }

  @Test
  void awkwardIdsMatchOnlyThemselves() {
    List<MemoryScope> owners =
        List.of(
            MemoryScope.user("o'brien"),
            MemoryScope.user("o\"brien"),
            MemoryScope.user("a/b"),
            MemoryScope.user("a\\b"),
            MemoryScope.user("a b"),
            MemoryScope.user("a  b"),
            MemoryScope.user("A b"),
            MemoryScope.user("%"),
            MemoryScope.user("😀"),
            MemoryScope.user("😁"),
            MemoryScope.user("\ud800"),
            MemoryScope.user("\ud801"),
            MemoryScope.user("?"),
            MemoryScope.user("x".repeat(300)),
            MemoryScope.user("x".repeat(299) + "y"),
            MemoryScope.user("b:c").tenant("a"),
            MemoryScope.user("c").tenant("a:b"),
            MemoryScope.user("a:b:c"),
            MemoryScope.user("42"),
            MemoryScope.visitor("42"),
            MemoryScope.shared("42"));
    for (int i = 0; i < owners.size(); i++) {
      memory.record(owners.get(i), EpisodeDraft.user("note " + i));
    }
    restart();

    for (int i = 0; i < owners.size(); i++) {
      assertThat(texts(owners.get(i))).containsExactly("note " + i);
    }
  }

  @Test
  void anAgentSeesItsOwnMemoriesAndTheCommonOnes() {
    memory.record(ANN, EpisodeDraft.event("The invoice template changed"));
    memory.record(ANN.agent("support"), EpisodeDraft.event("The invoice 17 was refunded"));
    memory.facts(ANN.agent("support")).put("ticket", "17");

    assertThat(texts(ANN.agent("coding"))).containsExactly("The invoice template changed");
    assertThat(memory.facts(ANN.agent("coding")).list()).isEmpty();
    assertThat(memory.recall(ANN.agent("coding"), "Was the invoice refunded?").asPrompt())
        .doesNotContain("17");
    assertThat(memory.recall(ANN, Query.of("Was the invoice refunded?").allAgents()).asPrompt())
        .contains("invoice 17");
    assertThat(memory.agents(ANN)).containsExactly("support");
  }

  @Test
  void aSharedSpaceIsReadOnlyWhenNamedAndOnlyWithinItsTenant() {
    MemoryScope team = MemoryScope.shared("team");
    memory.record(team, EpisodeDraft.event("The staging certificate expired"));
    Query query = Query.of("What about the staging certificate?");

    assertThat(memory.recall(ANN, query).episodes()).isEmpty();
    assertThat(memory.recall(ANN, query.alsoRead(team)).episodes()).hasSize(1);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> memory.recall(ANN.tenant("acme"), query.alsoRead(team)))
        .withMessageContaining("another tenant");
    assertThatIllegalArgumentException().isThrownBy(() -> query.alsoRead(MemoryScope.user("bob")));
  }

  @Test
  void aCallWithoutIdsHasNoScopeAndAConversationAloneIsAVisitor() {
    Identity identity = new Identity("Pass an id.");

    assertThat(identity.resolve(null, null)).isEmpty();
    assertThat(identity.resolve(" ", "default")).isEmpty();
    assertThat(identity.resolve(null, "42")).contains(MemoryScope.visitor("42").conversation("42"));
    assertThat(identity.resolve("42", "default")).contains(MemoryScope.user("42"));
  }

  @Test
  void aBlankOrOverlongIdIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> MemoryScope.user(" "))
        .withMessageContaining("blank");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ANN.conversation("c".repeat(1_025)))
        .withMessageContaining("1,024");
  }

  @Test
  void anIdCannotForgeALogLine() {
    assertThat(MemoryScope.user("ann\nERROR").toString())
        .isEqualTo("MemoryScope[user=\"ann\\nERROR\"]");
  }

  @Test
  void twoAgentsWithOneIdempotencyKeyNeitherSeeNorRetractEachOthersTurn() {
    MemoryScope planner = ANN.agent("planner");
    MemoryScope coder = ANN.agent("coder");
    memory.record(planner, List.of(EpisodeDraft.user("Plan it")), "step-1");

    Turn second = memory.record(coder, List.of(EpisodeDraft.user("Code it")), "step-1");

    assertThat(second.episodes()).extracting(EpisodicEntry::text).containsExactly("Code it");
    assertThat(memory.episodes(ANN).turn("step-1")).isEmpty();
    assertThat(memory.episodes(coder).lastTurn().orElseThrow().episodes())
        .isEqualTo(second.episodes());
    second.retract();
    assertThat(memory.episodes(coder).turn("step-1")).isEmpty();
    assertThat(memory.episodes(planner).turn("step-1").orElseThrow().episodes())
        .extracting(EpisodicEntry::text)
        .containsExactly("Plan it");
  }
}
