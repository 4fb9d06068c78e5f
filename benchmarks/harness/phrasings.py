"""Questions that no public set holds. A language model wrote and labelled them."""

#: None of the public sets, nor the demo, knows anything of these subjects.
UNRELATED = """
How often should I descale a kettle?
What is the boiling point of nitrogen?
Why do tyres lose pressure in winter?
How are pearls formed?
What is the offside rule?
When is the best time to prune apple trees?
How does a heat pump work?
What causes the tides?
Is it safe to refreeze salmon?
How do I remove a stripped screw?
What is the square root of 144?
Which glue holds polystyrene?
How long do tortoises sleep?
What does a notary do?
How is compound interest calculated?
Why is the sky blue?
What is the half-life of caesium?
Can penguins taste fish?
How do I unblock a gutter?
What voltage does a doorbell need?
Where do eels spawn?
What are the symptoms of gout?
How many moons has Neptune?
Who invented the zip fastener?
What is a checkmate in two called?
How do submarines get oxygen?
Which wood is best for a chopping board?
what's the exchange rate for the yen
sourdough starter smells of acetone
best way to insulate a loft
mortgage overpayment penalty
why does my cat chew cables
Who maintains Quuxinator?
What does Zorblax depend on?
Where was Thessaly Vandermolen born?
Who is married to Oluwaseun Brightwater?
What did Ptolemaia say about glaciers?
How do volcanoes make obsidian?
What is the tallest waterfall?
How do I get ink out of linen?
What is the dose of ibuprofen for adults?
When do the clocks go back?
How is parmesan aged?
What is a carburettor for?
Do spiders have ears?
How deep should fence posts go?
What is the speed of sound in steel?
Why do onions make us cry?
Which knot is used for mooring?
What is the penalty for late tax returns?
""".strip().splitlines()

#: Each asks about a team's knowledge as a whole.
BROAD = """
What are the main themes?
what topics do we cover
Give me an overview.
Can you summarise what the team knows?
What's in this memory?
What is this knowledge base about?
big picture please
What do we know, broadly speaking?
List the major subject areas.
Which areas does our knowledge span?
What are the top themes in the data?
Tell me what you know.
High-level summary of everything stored
What kinds of things do you remember?
Show me the main clusters.
What are the recurring topics here?
Describe the overall landscape of our knowledge.
I just joined. What should I know about?
What is the gist of all this?
Give me a bird's-eye view.
How does our knowledge break down?
What are the biggest groups in the graph?
tl;dr of the whole dataset
What domains are represented?
What does this collection mostly talk about?
Walk me through what's in here.
Key takeaways?
What subjects come up again and again?
Could you give me the lay of the land?
What are the principal threads running through our notes?
Outline the contents of the memory.
What's the general shape of what we've recorded?
In a nutshell, what is stored here?
What are the dominant patterns across the corpus?
Paint me a picture of the whole thing.
Which communities exist?
What sort of information do you have?
Catch me up on what this team is about.
Summarize the knowledge graph
What are the core concepts?
""".strip().splitlines()
