package dev.engram4j.spring;

import dev.engram4j.spring.Part.Call;
import dev.engram4j.spring.Part.Text;
import dev.engram4j.spring.Part.Thought;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/**
 * Joins the pieces of a stream into whole parts. A client of Spring AI 2.1 numbers each piece with
 * its part's place in the reply, and a stream holds one reply for each tool round. Parts with no
 * number come last. Not thread-safe.
 */
final class StreamedParts {
  private static final String INDEX = "partIndex";
  private static final String PARTIAL = "partial";

  private final List<Growing> earlierReplies = new ArrayList<>();
  private final NavigableMap<Integer, Growing> reply = new TreeMap<>();
  private final List<Growing> unnumbered = new ArrayList<>();
  private String replyId = "";

  /** Returns whether a part is a piece of a tool call, which a later chunk brings whole. */
  static boolean isFragment(Part part) {
    return part.content() instanceof Call && isPartial(part);
  }

  /** Adds a part that nothing continues. */
  void addWhole(Part part) {
    unnumbered.add(new Growing(part));
  }

  /** Adds a piece from the response with this id, which may be empty. */
  void addPiece(Part piece, String responseId) {
    String number = piece.attributes().get(INDEX);
    if (number == null || !number.matches("\\d{1,9}")) {
      addUnnumbered(piece);
      return;
    }
    int index = Integer.parseInt(number);
    Growing part = reply.get(index);
    if (!responseId.equals(replyId) || (part != null && !part.goesOnWith(piece))) {
      earlierReplies.addAll(reply.values());
      reply.clear();
      replyId = responseId;
      part = null;
    }
    if (part != null && isPartial(piece)) {
      part.append(piece);
    } else {
      reply.put(index, new Growing(piece));
    }
  }

  List<Part> parts() {
    return Stream.of(earlierReplies, reply.values(), unnumbered)
        .flatMap(parts -> parts.stream().map(Growing::whole))
        .toList();
  }

  private void addUnnumbered(Part piece) {
    if (piece.equals(Part.text(""))) {
      return;
    }
    Growing last = unnumbered.isEmpty() ? null : unnumbered.get(unnumbered.size() - 1);
    if (last != null && last.latest.isPlainText() && piece.isPlainText()) {
      last.append(piece);
    } else {
      addWhole(piece);
    }
  }

  private static boolean isPartial(Part part) {
    return Boolean.parseBoolean(part.attributes().get(PARTIAL));
  }

  private static final class Growing {
    private final Map<String, String> attributes = new HashMap<>();
    private Part latest;
    private @Nullable StringBuilder text;
    private @Nullable StringBuilder summary;
    private Part.@Nullable Payload payload;

    Growing(Part first) {
      latest = first;
      append(first);
    }

    /** A signature ends a thought, so more words under its number belong to the next reply. */
    boolean goesOnWith(Part piece) {
      boolean followsSignature =
          payload != null
              && isPartial(piece)
              && piece.content() instanceof Thought thought
              && StringUtils.hasLength(thought.text());
      return isPartial(latest)
          && latest.content().getClass() == piece.content().getClass()
          && !followsSignature;
    }

    void append(Part piece) {
      latest = piece;
      attributes.putAll(piece.attributes());
      if (piece.payload() != null) {
        payload = piece.payload();
      }
      if (piece.content() instanceof Text more) {
        text = extend(text, more.text());
      } else if (piece.content() instanceof Thought more) {
        text = extend(text, more.text());
        summary = extend(summary, more.summary());
      }
    }

    Part whole() {
      Part.Content content = latest.content();
      if (content instanceof Text) {
        content = new Text(String.valueOf(text));
      } else if (content instanceof Thought) {
        content = new Thought(stringOf(text), stringOf(summary));
      }
      Map<String, String> own = new HashMap<>(attributes);
      own.remove(INDEX);
      own.remove(PARTIAL);
      return new Part(content, payload, own);
    }

    private static @Nullable StringBuilder extend(
        @Nullable StringBuilder start, @Nullable String more) {
      if (more == null) {
        return start;
      }
      return start == null ? new StringBuilder(more) : start.append(more);
    }

    private static @Nullable String stringOf(@Nullable StringBuilder text) {
      return text == null ? null : text.toString();
    }
  }
}
