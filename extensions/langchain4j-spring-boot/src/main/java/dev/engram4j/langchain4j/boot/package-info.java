/** Long-term memory for services declared with LangChain4j's {@code @AiService}. */
@NullMarked
package dev.engram4j.langchain4j.boot;

import org.jspecify.annotations.NullMarked;
