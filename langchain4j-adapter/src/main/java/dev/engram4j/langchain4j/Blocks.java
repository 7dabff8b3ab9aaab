package dev.engram4j.langchain4j;

import static dev.engram4j.langchain4j.CompactedMessages.SHAPE;

import dev.engram4j.spi.chat.ChatText;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.Content;
import dev.langchain4j.data.message.TextContent;
import dev.langchain4j.data.message.UserMessage;
import java.util.ArrayList;
import java.util.List;

/** Puts the recalled block into a user's message, and takes it out again. */
final class Blocks {
  /** What LangChain4j's default injector puts between a user's words and retrieved content. */
  private static final String INJECTED = "\n\nAnswer using the following information:\n";

  private Blocks() {}

  /** Puts the block before the last question, unless it is empty or there already. */
  static List<ChatMessage> addTo(List<ChatMessage> messages, String block) {
    int index = SHAPE.lastQuestion(messages);
    if (block.isEmpty() || index < 0 || messages.stream().anyMatch(m -> opensWith(m, block))) {
      return messages;
    }
    UserMessage question = (UserMessage) messages.get(index);
    List<Content> contents = new ArrayList<>(question.contents());
    // One text stays one text, since models and transformers call singleText().
    if (contents.get(0) instanceof TextContent first) {
      contents.set(0, TextContent.from(block + "\n\n" + first.text()));
    } else {
      contents.add(0, TextContent.from(block));
    }
    List<ChatMessage> briefed = new ArrayList<>(messages);
    briefed.set(index, question.toBuilder().contents(contents).build());
    return briefed;
  }

  /** Returns a user's text without what an injector added to it, as far as that can be told. */
  static String ownWords(String text) {
    int injected = text.indexOf(INJECTED);
    return ChatText.withoutBlock(injected >= 0 ? text.substring(0, injected) : text);
  }

  static boolean isIn(UserMessage message) {
    return holdsBlock(Messages.text(message));
  }

  /** Returns a message that a retriever put the block into as the user wrote it. */
  static ChatMessage removeFrom(ChatMessage message) {
    if (!(message instanceof UserMessage question)) {
      return message;
    }
    List<Content> contents = new ArrayList<>(question.contents());
    contents.replaceAll(Blocks::withoutBlock);
    return question.toBuilder().contents(contents).build();
  }

  private static Content withoutBlock(Content content) {
    if (content instanceof TextContent part && holdsBlock(part.text())) {
      String words = ownWords(part.text());
      return words.isBlank() ? content : TextContent.from(words);
    }
    return content;
  }

  private static boolean holdsBlock(String text) {
    return !ChatText.withoutBlock(text).equals(text);
  }

  private static boolean opensWith(ChatMessage message, String block) {
    return message instanceof UserMessage user
        && user.contents().get(0) instanceof TextContent first
        && first.text().startsWith(block);
  }
}
