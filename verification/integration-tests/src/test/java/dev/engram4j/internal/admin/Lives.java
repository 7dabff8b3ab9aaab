package dev.engram4j.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodeKind;
import dev.engram4j.FactDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.Tally;
import dev.engram4j.spi.chat.Chat;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.testing.Patiently;
import dev.engram4j.testing.Turns;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;

/** Memories to move, and the ways in which the tests look at them. */
final class Lives {
  static final MemoryScope LINKED_WINDOW = MemoryScope.visitor("web").conversation("web");

  private Lives() {}

  static EngramBuilder builder() {
    return Engram.builder().inMemory().keywordOnly().turnDeadline(Patiently.LIMIT).failTurns(true);
  }

  /** Gives an owner one of everything that a transfer must carry. */
  static void live(Engram memory, MemoryScope owner) {
    MemoryScope monday = owner.conversation("monday");
    chat(memory, monday, "t1", "My email is a@example.org.", "Noted.");
    chat(memory, monday, "t2", "Actually my email is b@example.org.", "Changed.");
    memory.record(
        owner.agent("planner").conversation("run").topic("trip"),
        EpisodeDraft.event("Booked \"room\" 3\n\0 \uD83D 图书馆 😀")
            .id("booking")
            .kind(EpisodeKind.of("reservation"))
            .speaker("desk")
            .source("hotel")
            .importance(0.123456789)
            .time(Instant.parse("2024-04-09T15:30:00.123456789Z"))
            .zone(ZoneId.of("Asia/Tokyo"))
            .metadata("floor", "2")
            .metadata("view", "sea"));
    memory.record(monday, EpisodeDraft.user("I like rowing a kayak.").id("typo"));
    memory.record(monday, EpisodeDraft.user("That is all for today."));
    memory.episodes(owner).correct("typo", "I like paddling a kayak.");

    memory.facts(owner).about("sister").add("instrument", "flute");
    memory.facts(owner).about("sister").retract("instrument");
    memory.facts(owner).pin(memory.facts(owner).put("team", "red").id(), true);
    memory
        .facts(owner.agent("planner"))
        .put(FactDraft.of("visa", "valid").expiresAt(Instant.parse("2999-01-01T00:00:00Z")));

    Chat chat = memory.chat();
    chat.windows()
        .replace(
            owner.agent("planner").conversation("run"),
            List.of(
                WindowMessage.of(WindowMessage.Type.USER, "Book it"),
                WindowMessage.of(
                    WindowMessage.Type.ASSISTANT, null, List.of("call-1"), "{\"tool\":\"book\"}"),
                WindowMessage.of(WindowMessage.Type.TOOL, "done", List.of("call-1"), null)));
    chat.windows()
        .replace(LINKED_WINDOW, List.of(WindowMessage.of(WindowMessage.Type.USER, "From the web")));
    Turns.sayLinked(chat, owner.conversation("web"), "t3", "From the web", LINKED_WINDOW);
    memory.recall(owner.conversation("later"), "kayak paddling");
    memory.flush();
  }

  static void chat(Engram memory, MemoryScope scope, String key, String question, String answer) {
    Turns.complete(memory.chat(), scope, key, question, answer, 20);
  }

  static List<String> window(Engram memory, MemoryScope scope) {
    return memory.chat().windows().read(scope).stream().map(WindowMessage::text).toList();
  }

  static String export(Engram memory, MemoryScope owner) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    memory.exportTo(owner, out);
    return out.toString(UTF_8);
  }

  /** Returns the lines of an export that say nothing of who its owner is. */
  static List<String> contents(Engram memory, MemoryScope owner) throws IOException {
    return export(memory, owner).lines().skip(1).toList();
  }

  static InputStream stream(String export) {
    return new ByteArrayInputStream(export.getBytes(UTF_8));
  }

  static List<Integer> counts(Tally tally) {
    return List.of(tally.episodes(), tally.facts(), tally.windows());
  }
}
