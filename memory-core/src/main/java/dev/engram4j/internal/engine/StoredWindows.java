package dev.engram4j.internal.engine;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.Scopes;
import dev.engram4j.internal.owner.Change;
import dev.engram4j.internal.owner.OwnerJournal;
import dev.engram4j.internal.owner.Owners;
import dev.engram4j.internal.owner.WindowEditor;
import dev.engram4j.internal.window.WindowMessage;
import dev.engram4j.internal.window.Windows;
import java.util.List;
import java.util.function.BiConsumer;

/** The windows in owners' journals. */
final class StoredWindows implements Windows {
  private final Owners owners;

  StoredWindows(Owners owners) {
    this.owners = owners;
  }

  @Override
  public List<WindowMessage> read(MemoryScope conversation) {
    OwnerJournal journal = owners.of(conversation);
    journal.catchUp();
    return List.copyOf(WindowEditor.read(journal, conversation).values());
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
    replace(conversation, List.of());
  }

  @Override
  public List<MemoryScope> all() {
    return owners
        .byPrefix("")
        .flatMap(
            journal ->
                journal
                    .read(
                        state ->
                            state.owner().stream()
                                .flatMap(
                                    owner ->
                                        state.windows().conversations().stream()
                                            .map(window -> Scopes.moved(window, owner)))
                                .toList())
                    .stream())
        .toList();
  }

  private void edit(MemoryScope conversation, BiConsumer<WindowEditor, Change> edit) {
    owners.write(
        conversation,
        (state, change) -> {
          edit.accept(new WindowEditor(owners.of(change.scope()), state, change.scope()), change);
          return true;
        });
  }
}
