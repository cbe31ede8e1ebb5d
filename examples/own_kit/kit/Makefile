CXXFLAGS = -std=gnu++98 -Wall
SHARED = game.o cards.o robots.o rounds.o

all: casino casino_series

casino: main.o $(SHARED)
	$(CXX) -o $@ $^

casino_series: main_series.o $(SHARED)
	$(CXX) -o $@ $^

main.o main_series.o $(SHARED): game.h cards.h

clean:
	rm -f casino casino_series *.o
