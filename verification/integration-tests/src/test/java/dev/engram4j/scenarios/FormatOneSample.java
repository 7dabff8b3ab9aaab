package dev.engram4j.scenarios;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodeKind;
import dev.engram4j.FactDraft;
import dev.engram4j.Facts;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.internal.journal.Segments;
import dev.engram4j.spi.KeyProvider;
import dev.engram4j.spi.chat.Chat;
import dev.engram4j.spi.chat.ChatTurn;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.testing.Turns;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;

/** What the files of {@link FormatOneTest} hold, and how they were written. */
final class FormatOneSample {
  static final MemoryScope ANN = MemoryScope.user("ann").tenant("acme");
  static final MemoryScope MONDAY = ANN.conversation("monday");
  static final MemoryScope LINKED = MemoryScope.visitor("monday").conversation("monday");

  /** Has a journal with an outline. The samples without checksums lack this owner. */
  static final MemoryScope REGULAR = MemoryScope.user("regular").conversation("daily");

  static final String QUESTION = "I'm allergic to peanuts.";
  static final String ANSWER = "Your dog gets his rabies shot at the vet on Friday.";
  static final List<WindowMessage> WINDOW =
      List.of(
          WindowMessage.of(WindowMessage.Type.USER, QUESTION),
          WindowMessage.of(
              WindowMessage.Type.ASSISTANT, null, List.of("c1"), "{\"name\":\"calendar\"}"),
          WindowMessage.of(WindowMessage.Type.TOOL, "Friday", List.of("c1"), null),
          WindowMessage.of(WindowMessage.Type.ASSISTANT, ANSWER));

  private static final Instant NOW = Instant.parse("2026-03-01T12:00:00Z");

  private FormatOneSample() {}

  /** Writes the files into a folder. Each release adds a folder of its own. */
  public static void main(String[] arguments) throws IOException {
    Path folder = Files.createDirectories(Path.of(arguments[0]));
    try (Engram plain = open(folder.resolve("plain.db"));
        Engram encrypted = open(folder.resolve("encrypted.db"));
        OutputStream export = Files.newOutputStream(folder.resolve("export.jsonl"))) {
      fill(plain);
      fill(encrypted);
      plain.exportTo(ANN, export);
    }
  }

  static Engram open(Path file) {
    EngramBuilder builder =
        Engram.builder()
            .store(file.toString())
            .clock(Clock.fixed(NOW, ZoneOffset.UTC))
            .turnDeadline(Duration.ofMinutes(1));
    return (file.endsWith("encrypted.db") ? builder.encryption(new ZeroKey()) : builder).build();
  }

  private static void fill(Engram memory) {
    Chat chat = memory.chat();
    chat.windows().replace(LINKED, WINDOW);
    ChatTurn first = Turns.linked(chat, MONDAY, "turn", LINKED);
    first.userSaid(QUESTION, null);
    first.complete(ANSWER, WINDOW);
    memory.record(
        ANN.agent("ops").conversation("run").topic("deploy"),
        EpisodeDraft.of(Role.TOOL, "Quota exceeded 图书馆 \0")
            .id("step")
            .kind(EpisodeKind.OUTCOME)
            .speaker("deploy")
            .source("sample")
            .time(Instant.parse("2026-01-02T03:04:05.000000006Z"))
            .zone(ZoneId.of("Asia/Tokyo"))
            .importance(0.75)
            .metadata("region", "eu"));

    Facts facts = memory.facts(ANN);
    facts.put("email", "first@example.org");
    facts.pin(facts.put("email", "second@example.org").id(), true);
    facts.put(
        FactDraft.of("hotel", "Astoria")
            .validFrom(NOW.minusSeconds(120))
            .expiresAt(NOW.minusSeconds(60)));
    facts.add("sport", "jogging");
    facts.retract("sport");
    facts.about("sister").put("city", "Rome");

    memory.record(
        ANN, EpisodeDraft.event("Kept").id("kept"), EpisodeDraft.event("Erased").id("gone"));
    memory.erase(ANN, "gone");
    memory.episodes(ANN).correct("kept", "Kept, and corrected");
    memory.record(MemoryScope.user("erased"), "Hello", "Hi");
    memory.eraseOwner(MemoryScope.user("erased"));
    memory.record(
        MemoryScope.visitor("cookie").tenant("acme"), EpisodeDraft.event("Said before signing up"));
    memory.merge(MemoryScope.visitor("cookie").tenant("acme"), ANN);
    memory.recall(ANN, "peanuts");
    memory.facts(REGULAR).put(FactDraft.of("diet", "vegan").pinned());
    for (int turn = 0; turn < Segments.Pace.DEFAULT.commits(); turn++) {
      memory
          .chat()
          .windows()
          .replace(REGULAR, List.of(WindowMessage.of(WindowMessage.Type.USER, "Turn " + turn)));
    }
    memory.flush();
  }

  private static final class ZeroKey implements KeyProvider {
    @Override
    public SecretKey getOrCreate(String id) {
      return new SecretKeySpec(new byte[32], "AES");
    }

    @Override
    public Optional<SecretKey> find(String id) {
      return Optional.of(getOrCreate(id));
    }

    @Override
    public void destroy(String id) {}
  }
}
