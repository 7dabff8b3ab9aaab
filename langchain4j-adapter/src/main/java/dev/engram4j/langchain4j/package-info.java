/** Long-term memory for LangChain4j. Start at {@link dev.engram4j.langchain4j.LongTermMemory}. */
@NullMarked
package dev.engram4j.langchain4j;

import org.jspecify.annotations.NullMarked;
