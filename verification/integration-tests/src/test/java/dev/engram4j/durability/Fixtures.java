package dev.engram4j.durability;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.engram4j.Engines;
import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EngramException;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.Recollection;
import dev.engram4j.Role;
import dev.engram4j.Turn;
import dev.engram4j.admin.Maintenance;
import dev.engram4j.admin.ProgressListener;
import dev.engram4j.admin.VerifyResult;
import dev.engram4j.internal.store.format.Deflated;
import dev.engram4j.internal.store.format.JournalCodec;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.spi.KeyProvider;
import dev.engram4j.spi.chat.Chat;
import dev.engram4j.spi.chat.ChatTurn;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.Patiently;
import dev.engram4j.testing.Turns;
import dev.engram4j.testing.WordEmbedder;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Engines on a given store, and plain readings of what they hold. */
final class Fixtures {
  static final MemoryScope ANN = MemoryScope.user("ann");
  static final MemoryScope BOB = MemoryScope.user("bob");

  private Fixtures() {}

  static Engram engine(Store store) {
    return engine(store, settings -> {});
  }

  static Engram engine(Store store, Consumer<EngramBuilder> changes) {
    EngramBuilder settings = Engram.builder();

    settings.embedder(new WordEmbedder()).captureFilter(Fixtures::named);
    settings.turnDeadline(Patiently.LIMIT);
    changes.accept(settings);
    return Engines.open(settings, store);
  }

  /**
   * Completes a turn whose answer has details, and so a blob. Under {@link #named} its episodes are
   * {@code key.q} and {@code key.a}.
   */
  static Optional<Turn> complete(
      Chat chat, MemoryScope scope, String key, String question, String answer, int max) {
    return complete(Turns.open(chat, scope, key, Query.of(""), max), question, answer);
  }

  static Optional<Turn> complete(ChatTurn turn, String question, String answer) {
    turn.userSaid(question, null);
    return answer(turn, question, answer);
  }

  /** Completes a turn that has been told its question. */
  static Optional<Turn> answer(ChatTurn turn, String question, String answer) {
    return turn.complete(
        answer,
        List.of(
            WindowMessage.of(WindowMessage.Type.USER, question),
            WindowMessage.of(WindowMessage.Type.ASSISTANT, answer, List.of(), "{}")));
  }

  /** Gives a turn's episodes ids that a test can name. */
  static Optional<EpisodeDraft> named(MemoryScope scope, EpisodeDraft episode) {
    String ending = episode.role() == Role.USER ? ".q" : ".a";
    return episode
        .source()
        .filter(source -> source.startsWith(Turns.SOURCE))
        .map(source -> episode.id(source.substring(Turns.SOURCE.length()) + ending))
        .or(() -> Optional.of(episode));
  }

  static List<String> window(Engram memory, MemoryScope conversation) {
    return memory.chat().windows().read(conversation).stream().map(WindowMessage::text).toList();
  }

  /** Returns the bytes of an owner's commits and blobs. */
  static String stored(Store store, MemoryScope owner) {
    String journal = Names.journal(owner);
    return Stream.concat(
            store.read(journal, 1, 100_000).stream(),
            store.getBlobs(journal, store.blobKeys(journal)).entrySet().stream()
                .map(blob -> inflated(journal, owner, blob.getKey(), blob.getValue())))
        .map(bytes -> new String(bytes, ISO_8859_1))
        .collect(Collectors.joining("\n"));
  }

  /** Text that is left in a checkpoint must not hide behind its compression. */
  private static byte[] inflated(String journal, MemoryScope owner, String key, byte[] payload) {
    return Names.isCheckpointBlob(key)
            && !key.equals(Names.OUTLINE_BLOB)
            && JournalCodec.epochOf(payload).isEmpty()
            && JournalCodec.damageIn(payload).isEmpty()
        ? Deflated.read(new JournalCodec(journal, owner, null).decodeBlob(key, payload)).array()
        : payload;
  }

  static String exported(Engram memory, MemoryScope owner) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try {
      memory.exportTo(owner, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toString(UTF_8);
  }

  static void restore(Engram memory, String export, MemoryScope owner) {
    try {
      memory.importFrom(new ByteArrayInputStream(export.getBytes(UTF_8)), owner);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the block that a new conversation would start with, unless memory was skipped. */
  static Optional<String> prompt(Engram memory, MemoryScope owner, Query query) {
    return Turns.begin(memory.chat(), owner.conversation("new"), query)
        .recollection()
        .map(Recollection::asPrompt);
  }

  static VerifyResult verify(Store store, KeyProvider keys, boolean repair) {
    EngramBuilder builder = Engram.builder().store(store);
    // It is left open, since closing it would close the caller's store.
    Maintenance jobs = (keys == null ? builder : builder.encryption(keys)).maintenance();
    return repair ? jobs.repair(ProgressListener.NONE) : jobs.verify(ProgressListener.NONE);
  }

  /** Rewrites a frame as one that has no checksum. */
  static byte[] withoutChecksum(byte[] payload) {
    byte[] old = payload.clone();
    old[0] = 1;
    return old;
  }

  static EngramException fault() {
    return EngramException.retryable("An injected fault.", null);
  }
}
