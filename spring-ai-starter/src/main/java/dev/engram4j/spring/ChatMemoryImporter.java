package dev.engram4j.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.Slice;
import dev.engram4j.admin.BulkLoader;
import dev.engram4j.spi.chat.ChatText;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.ai.chat.memory.ChatMemoryRepository;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.MessageType;

/**
 * Imports what users and the assistant said in a {@link ChatMemoryRepository}, as episodes with
 * their facts. It fills no window and leaves the repository unchanged. Thread-safe.
 *
 * <p>A message is known by its conversation, role and text, so none is added twice: not after its
 * window has moved on, nor if {@code engram4j import} or a chat has recorded it. For the same
 * reason, a later run passes over a message that repeats word for word one which has since left the
 * window, and brings back one that was erased.
 *
 * <p>A message gets the time of the import unless its repository gives it one. So import before the
 * users chat, or what they said long ago counts as their latest word.
 */
public final class ChatMemoryImporter {
  private static final String SOURCE = "import:spring-ai";

  /** How the key ends under which some repositories put a message's time into its metadata. */
  private static final String TIME_KEY = "_message_timestamp";

  private static final int PAGE = 1_000;
  private static final int BATCH_MESSAGES = 1_000;
  private static final int BATCH_CHARS = 2_000_000;

  private final Engram memory;
  private final BulkLoader loader;

  /** Makes an importer that writes to this memory. */
  public ChatMemoryImporter(Engram memory) {
    this.memory = memory;
    this.loader = memory.admin().loader();
  }

  /**
   * Imports every conversation, and returns how many messages were new once they are indexed. It
   * fails as the methods of {@link Engram} do, and can then be run again.
   *
   * @param owners gives the owner of a conversation's id, with any tenant and agent. A conversation
   *     without one goes to the visitor with its id. It is asked about all before any is written.
   */
  public long importFrom(
      ChatMemoryRepository repository, Function<String, Optional<MemoryScope>> owners) {
    List<MemoryScope> conversations =
        repository.findConversationIds().stream()
            .map(
                id ->
                    requireNonNull(owners.apply(id), "The owners' function returned null.")
                        .orElseGet(() -> MemoryScope.visitor(id))
                        .conversation(id))
            .toList();
    long added = 0;
    for (MemoryScope scope : conversations) {
      List<Message> window = repository.findByConversationId(scope.conversation().orElseThrow());
      added += record(scope, newDrafts(scope, window));
    }
    memory.flush();
    return added;
  }

  private List<EpisodeDraft> newDrafts(MemoryScope scope, List<Message> window) {
    Set<String> imported = new HashSet<>();
    Map<String, Integer> fromChats = new HashMap<>();
    for (EpisodicEntry episode : episodes(scope)) {
      if (episode.source().filter(SOURCE::equals).isPresent()) {
        imported.add(episode.id());
      } else {
        fromChats.merge(digest(scope, episode.role(), episode.text()), 1, Integer::sum);
      }
    }
    Map<String, Integer> repeats = new HashMap<>();
    List<EpisodeDraft> drafts = new ArrayList<>();
    for (EpisodeDraft draft : window.stream().flatMap(one -> draftOf(one).stream()).toList()) {
      String content = digest(scope, draft.role(), loader.redact(draft.text()));
      int repeat = repeats.merge(content, 1, Integer::sum);
      String id = repeat == 1 ? content : content + "-" + repeat;
      if (!imported.contains(id) && fromChats.merge(content, -1, Integer::sum) < 0) {
        drafts.add(draft.id(id));
      }
    }
    return drafts;
  }

  private List<EpisodicEntry> episodes(MemoryScope scope) {
    Slice<EpisodicEntry> page = memory.episodes(scope).list(PAGE);
    List<EpisodicEntry> all = new ArrayList<>(page.items());
    while (page.next().isPresent()) {
      page = memory.episodes(scope).list(PAGE, page.next().get());
      all.addAll(page.items());
    }
    return all;
  }

  private int record(MemoryScope scope, List<EpisodeDraft> drafts) {
    int added = 0;
    for (int start = 0, end = 0; start < drafts.size(); start = end) {
      int last = Math.min(drafts.size(), start + BATCH_MESSAGES);
      for (int chars = 0; end < last && chars < BATCH_CHARS; end++) {
        chars += drafts.get(end).text().length();
      }
      added += loader.record(scope, drafts.subList(start, end));
    }
    return added;
  }

  private static Optional<EpisodeDraft> draftOf(Message message) {
    MessageType type = message.getMessageType();
    String text = ChatText.head(requireNonNullElse(message.getText(), ""));
    if (text.isBlank() || (type != MessageType.USER && type != MessageType.ASSISTANT)) {
      return Optional.empty();
    }
    EpisodeDraft draft =
        EpisodeDraft.of(type == MessageType.USER ? Role.USER : Role.ASSISTANT, text).source(SOURCE);
    for (Map.Entry<String, Object> detail : message.getMetadata().entrySet()) {
      if (detail.getKey().endsWith(TIME_KEY) && detail.getValue() instanceof Instant time) {
        return Optional.of(draft.time(time));
      }
    }
    return Optional.of(draft);
  }

  /**
   * Derives an id as {@code engram4j import} does, whose speaker and time are empty for Spring AI's
   * rows. These ids are stored, so the formula must not change.
   */
  private static String digest(MemoryScope scope, Role role, String redacted) {
    String name =
        Stream.of(
                scope.agent().orElse(""),
                scope.conversation().orElseThrow(),
                role.name(),
                "",
                redacted,
                "")
            .map(part -> part.length() + ":" + part)
            .collect(joining());
    return UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).toString();
  }
}
