package dev.engram4j.internal.text;

/** The characters of a text from {@code start} up to, and without, {@code end}. */
public record Range(int start, int end) {
  /** Returns these characters of a text. */
  public String of(String text) {
    return text.substring(start, end);
  }

  public int length() {
    return end - start;
  }

  public boolean covers(Range other) {
    return start <= other.start && other.end <= end;
  }

  /** Returns the shortest range that covers both. */
  public Range with(Range other) {
    return new Range(Math.min(start, other.start), Math.max(end, other.end));
  }

  public boolean overlaps(Range other) {
    return start < other.end && other.start < end;
  }
}
