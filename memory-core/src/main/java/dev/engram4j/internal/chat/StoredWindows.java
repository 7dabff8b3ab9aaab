package dev.engram4j.internal.chat;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.journal.CommitBuilder;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.WindowEditor;
import dev.engram4j.internal.memory.ConversationEnds;
import dev.engram4j.internal.support.Scopes;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.chat.Windows;
import java.util.List;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The windows in owners' journals. */
public final class StoredWindows implements Windows {
  private static final Logger log = LoggerFactory.getLogger(StoredWindows.class);

  private final OwnerCache owners;
  private final ConversationEnds ends;
  private final ConversationDirectory directory;

  public StoredWindows(OwnerCache owners, ConversationEnds ends) {
    this.owners = owners;
    this.ends = ends;
    this.directory = new ConversationDirectory(owners);
  }

  @Override
  public List<WindowMessage> read(MemoryScope conversation) {
    OwnerJournal journal = owners.of(conversation);
    journal.catchUp();
    return List.copyOf(WindowEditor.readForModel(journal, conversation).values());
  }

  @Override
  public void replace(MemoryScope conversation, List<WindowMessage> messages) {
    edit(conversation, (window, change) -> window.replace(change, messages));
  }

  @Override
  public void append(MemoryScope conversation, List<WindowMessage> messages, int maxMessages) {
    edit(
        conversation,
        (window, change) -> window.append(change, messages, maxMessages, null, List.of()));
  }

  @Override
  public void clear(MemoryScope conversation) {
    if (Scopes.isUnnamed(conversation)) {
      ends.eraser().eraseConversation(conversation);
    }
    evict(conversation);
  }

  @Override
  public void evict(MemoryScope conversation) {
    ends.startAnew(conversation, true);
  }

  /** Starts a conversation anew if its history has broken off. The view must have caught up. */
  void follow(MemoryScope scope, Continuity history) {
    if (owners.of(scope).readCached(state -> history.isBroken(state, scope))) {
      log.info("The history of {} lacks its last turn, so that conversation starts anew.", scope);
      ends.startAnew(scope, false);
    }
  }

  @Override
  public List<MemoryScope> withId(String conversation) {
    return directory.find(conversation);
  }

  @Override
  public void listById(MemoryScope conversation) {
    directory.add(Scopes.requireConversation(conversation));
  }

  @Override
  public boolean holdsTurns(MemoryScope conversation) {
    return owners.read(
        conversation,
        state ->
            new WindowEditor(state, conversation)
                .slots().stream().anyMatch(slot -> slot.turnId() != null));
  }

  @Override
  public boolean hasEpisodes(MemoryScope conversation) {
    return owners.read(
        conversation, state -> !state.episodes().conversation(conversation).isEmpty());
  }

  @Override
  public List<MemoryScope> all() {
    return owners
        .byPrefix("")
        .flatMap(journal -> journal.readRegardless(StoredWindows::in).stream())
        .toList();
  }

  private static List<MemoryScope> in(OwnerState state) {
    return state.owner().stream()
        .flatMap(owner -> state.windows().conversations().stream().map(w -> Scopes.moved(w, owner)))
        .toList();
  }

  private void edit(MemoryScope conversation, BiConsumer<WindowEditor, CommitBuilder> edit) {
    owners.write(
        conversation,
        (state, change) -> {
          edit.accept(new WindowEditor(state, change.scope()), change);
          return true;
        });
  }
}
