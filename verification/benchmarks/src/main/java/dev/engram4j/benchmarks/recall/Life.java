package dev.engram4j.benchmarks.recall;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.Recollection;
import dev.engram4j.Role;
import dev.engram4j.benchmarks.CachingEmbedder;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

/** Plays an invented life turn by turn. The model reads each conversation once it has ended. */
public final class Life {
  private static final Duration QUIET = Duration.ofMinutes(31);

  /** A user's message, and the block that went with it. */
  record Turn(Message message, Recollection block) {}

  private Life() {}

  /** Prints each message of a life with its block, and then the model's cost. */
  public static void main(String[] arguments) {
    if (arguments.length < 1 || arguments.length > 3) {
      System.err.println("usage: life HISTORY.jsonl [REPLIES.jsonl [--record]]");
      System.exit(2);
    }
    try (CachingEmbedder embedder = new CachingEmbedder()) {
      EngramBuilder settings = Engram.builder().embedder(embedder);
      Recording model =
          arguments.length == 1 ? null : new Recording(Path.of(arguments[1]), arguments.length > 2);
      List<Turn> turns =
          play(Path.of(arguments[0]), model == null ? settings : settings.model(model));
      turns.forEach(
          turn ->
              System.out.println(
                  "> " + turn.message().text() + "\n" + turn.block().asPrompt() + "\n"));
      if (model != null) {
        Table cost = new Table("For 1,000 turns");
        model.addCost(cost, turns.size());
        System.out.println(cost);
      }
    }
  }

  static List<Turn> play(Path history, EngramBuilder settings) {
    List<Message> messages = JsonLines.read(history).stream().map(Message::of).toList();
    AtomicReference<Instant> now = new AtomicReference<>(messages.get(0).time());
    InstantSource time = now::get;
    List<Turn> turns = new ArrayList<>();
    try (Engram memory =
        Recording.onlyOnFlush(settings).clock(time.withZone(ZoneOffset.UTC)).build()) {
      for (int at = 0; at < messages.size(); at++) {
        Message message = messages.get(at);
        MemoryScope scope = MemoryScope.user("life").conversation(message.conversation());
        now.set(message.time());
        if (message.role() == Role.USER) {
          turns.add(new Turn(message, memory.recall(scope, Query.of(message.text()).uncounted())));
        }
        memory.record(scope, List.of(message.toDraft()));
        if (at + 1 == messages.size()
            || !messages.get(at + 1).conversation().equals(message.conversation())) {
          now.set(message.time().plus(QUIET));
          memory.flush();
        }
      }
    }
    return turns;
  }
}
