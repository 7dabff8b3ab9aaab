package dev.engram4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.engram4j.spi.chat.Chat;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.testing.Turns;
import java.util.List;
import org.junit.jupiter.api.Test;

class ErasingTest extends OnSqlite {
  private static final MemoryScope CHAT = ANN.conversation("chat");

  @Test
  void retractingATurnUndoesItsEpisodesItsMessagesAndItsFacts() {
    chat(CHAT, "I live in Oslo.", "Noted", 10);
    chat(CHAT, "I live in Bergen.", "Bergen it is", 10);

    memory.episodes(CHAT).lastTurn().orElseThrow().retract();
    restart();

    assertThat(texts(ANN)).containsExactly("I live in Oslo.", "Noted");
    assertThat(window(CHAT)).containsExactly("I live in Oslo.", "Noted");
    assertThat(memory.facts(ANN).list()).extracting(SemanticFact::value).containsExactly("Oslo");
  }

  @Test
  void erasingAFactDoesNotBringBackTheOneBefore() {
    memory.facts(ANN).put("email", "old@example.org");
    String id = memory.facts(ANN).put("email", "new@example.org").id();

    assertThat(memory.erase(ANN, id).facts()).isEqualTo(1);
    restart();

    assertThat(memory.facts(ANN).list()).isEmpty();
    assertThat(memory.facts(ANN).history())
        .extracting(SemanticFact::value)
        .containsExactly("old@example.org");
  }

  @Test
  void anInstanceThatIsSeveralErasuresBehindCatchesUpOnAllOfThem() {
    memory.record(
        CHAT,
        EpisodeDraft.event("alpha kayak").id("a"),
        EpisodeDraft.event("beta kayak").id("b"),
        EpisodeDraft.event("gamma kayak").id("c"));
    Engram behind = open(same -> same);
    assertThat(behind.recall(ANN, "alpha beta gamma").episodes()).isNotEmpty();

    memory.erase(ANN, "a");
    memory.erase(ANN, "b");

    assertThat(behind.recall(ANN, "alpha beta gamma").episodes())
        .extracting(EpisodicEntry::id)
        .containsExactly("c");
    assertThat(open(same -> same).episodes(ANN).list(9).items())
        .extracting(EpisodicEntry::id)
        .containsExactly("c");
  }

  @Test
  void aCorrectedEpisodeKeepsItsIdAndPlaceAndGetsNewFacts() {
    String id = chat(CHAT, "I live in Olso.", "Noted", 10).episodes().get(0).id();
    chat(CHAT, "Thanks", "Welcome", 10);

    assertThat(memory.episodes(ANN).correct(id, "I live in Oslo.").id()).isEqualTo(id);
    restart();

    assertThat(texts(ANN)).containsExactly("I live in Oslo.", "Thanks", "Welcome");
    assertThat(window(CHAT)).containsExactly("Thanks", "Welcome");
    assertThat(memory.facts(ANN).history()).extracting(SemanticFact::value).containsExactly("Oslo");
  }

  @Test
  void aCorrectionNotesWhoMadeItAndKeepsWhatItDoesNotSet() {
    memory.record(
        CHAT, EpisodeDraft.event("Sent 3 boxes").id("e").source("crm").metadata("order", "7"));

    EpisodicEntry corrected =
        memory.episodes(ANN).correct("e", EpisodeDraft.user("Sent 4 boxes").source("editor"));

    assertThat(corrected.source()).contains("editor");
    assertThat(corrected.role()).isEqualTo(Role.APPLICATION);
    assertThat(corrected.metadata()).containsEntry("order", "7");
  }

  @Test
  void erasingAConversationReachesAWindowThatTheApplicationKeepsUnderItsId() {
    MemoryScope foreign = MemoryScope.visitor("chat").conversation("chat");
    Chat chat = memory.chat();
    chat.windows()
        .replace(foreign, List.of(WindowMessage.of(WindowMessage.Type.USER, "I live in Oslo.")));
    Turns.sayLinked(chat, CHAT, "k", "I live in Oslo.", foreign);
    chat(ANN.conversation("other"), "Hello", "Hi", 10);

    Tally gone = memory.eraseConversation(CHAT);
    restart();

    assertThat(List.of(gone.episodes(), gone.facts(), gone.windows())).containsExactly(1, 1, 1);
    assertThat(window(foreign)).isEmpty();
    assertThat(texts(ANN)).containsExactly("Hello", "Hi");
    assertThat(window(ANN.conversation("other"))).containsExactly("Hello", "Hi");
  }

  @Test
  void erasingATenantLeavesOtherTenantsAndLetsItsOwnersStartAgain() {
    List.of(ANN, ANN.tenant("acme"), MemoryScope.visitor("v").tenant("acme"), ANN.tenant("acme2"))
        .forEach(owner -> memory.record(owner, "Hello", "Hi"));

    assertThat(memory.eraseTenant("acme").episodes()).isEqualTo(4);
    memory.record(ANN.tenant("acme"), EpisodeDraft.user("Back"));

    assertThat(texts(ANN.tenant("acme"))).containsExactly("Back");
    assertThat(texts(ANN)).hasSize(2);
    assertThat(texts(ANN.tenant("acme2"))).hasSize(2);
  }

  @Test
  void erasingAnOwnerRefusesAScopeThatNamesLess() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> memory.eraseOwner(CHAT))
        .withMessageContaining("whole owner");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> memory.eraseConversation(ANN))
        .withMessageContaining("needs a conversation");
  }
}
