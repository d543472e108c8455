#include "shapes/zones.hpp"

#include <gmock/gmock.h>

#include <random>

#include "base/error.hpp"

namespace clvideo {
namespace {

std::vector<Box> boxes_in(std::string_view typed) {
  std::vector<Box> boxes;
  for (const Zone& zone : parse_zones(typed).value_or(std::vector<Zone>()))
    boxes.push_back(zone.in({200, 100}).box);
  return boxes;
}

TEST(Zones, AreReadAsPeopleTypeThem) {
  const std::vector<Box> expected{{10, 20, 25, 50}, {-4, 0, 8, 8}};
  for (const char* typed : {"10,20,25,50;-4,0,8,8", " 10 , 20,12.5%,50 % ; -2%,0,8,8; ",
                            "\ufeff+10,20,25,50.0;;\r\n-4,0,8,\u00a08\t"}) {
    EXPECT_EQ(boxes_in(typed), expected) << typed;
  }
  EXPECT_TRUE(boxes_in(" ; ").empty());
}

TEST(Zones, MayBePolygonsOrNone) {
  const std::vector<Zone> zones =
      parse_zones("1,2,3,4; Polygon : 0,0, 50%,10 ,20,100%").value_or(std::vector<Zone>());
  ASSERT_EQ(zones.size(), 2);
  EXPECT_EQ(zones[1].in({200, 100}).polygon, (std::vector<Point>{{0, 0}, {100, 10}, {20, 100}}));
  std::string corners = "polygon:5,5";
  for (int i = 1; i < 256; ++i) corners += ",5,5";
  EXPECT_NO_THROW(parse_zones(corners));
  EXPECT_THROW(parse_zones(corners + ",5,5"), Error);
  EXPECT_THAT(parse_zones(" None "), testing::Optional(testing::IsEmpty()));
  EXPECT_FALSE(parse_zones(" ; "));
}

TEST(Zones, FractionsAreShownInPercent) {
  EXPECT_THAT([] { parse_zones("0.25,0.25,0.5,0.5"); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("25%,25%,50%,50%")));
  EXPECT_THAT([] { parse_zones("polygon:0,0,1,0,0.5,1"); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("polygon:0%,0%,100%,0%,50%,100%")));
  for (const char* typed : {"0,0,1,1", "-0.01,0.13,0.4,0.4", "0.7,0.1,0.4,1.02",
                            "polygon:0,0,1,0,1,1,0,1", "0.15%,0.13%,0.1%,0.14%", "0,0,0.5%,0.5%"})
    EXPECT_THROW(parse_zones(typed), Error) << typed;
  for (const char* typed : {"1,1,1,1", "0.5,0,1,2", "0.5%,0,1,1", "0,0,1%,1%", "50%,50%,0.5%,0.5%"})
    EXPECT_NO_THROW(parse_zones(typed)) << typed;
}

TEST(Zones, IgnoreTheLocale) {
  struct DecimalComma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
  };
  const std::locale previous =
      std::locale::global(std::locale(std::locale::classic(), new DecimalComma));
  EXPECT_EQ(boxes_in("1,5,12.5%,7"), (std::vector<Box>{{1, 5, 25, 7}}));
  std::locale::global(previous);
}

TEST(Zones, MistakesAreQuoted) {
  for (const std::string bad : {"1,2,3",
                                "1,2,3,4,5",
                                "1,2,0,4",
                                "1,2,3,-4",
                                "1,2,3,4px",
                                "1,,3,4",
                                "nan,2,3,4",
                                "1,2,inf,4",
                                "1 2 3 4",
                                "1,2,12,5%,4",
                                "1,2,3,4%%",
                                "+-1,2,3,4",
                                "0x10,2,3,4",
                                "1,2,1e999,4",
                                "polygon:",
                                "polygon:1,2,3,4",
                                "polygon:1,2,3,4,5,6,7",
                                "polygon:1,2,3,4,5,x",
                                "polygon:1,2,3,4,5,1e10",
                                "polygon 1,2,3,4,5,6",
                                "circle:1,2,3,4"}) {
    EXPECT_THAT([&] { parse_zones("0,0,9,9; " + bad + " ;1,1,1,1"); },
                testing::ThrowsMessage<Error>(testing::HasSubstr('"' + bad + '"')));
  }
}

TEST(Zones, SeededRandomStringsGiveAZoneForEachPartOrAnError) {
  std::mt19937 random(7);
  const std::array pieces{"1", "20", "3.5", "7%", "-", ".", " ", "e", "%", ";", ",", "x"};
  int accepted = 0;
  for (int round = 0; round < 20000; ++round) {
    std::string typed;
    for (int part = 0; part < 8; ++part) {
      typed += pieces.at(random() % 4);
      if (random() % 8 == 0) typed += pieces.at(random() % pieces.size());
      typed += part % 4 == 3 ? ';' : ',';
    }
    try {
      const std::vector<Box> boxes = boxes_in(typed);
      ASSERT_EQ(3 * std::ssize(boxes), std::ranges::count(typed, ',')) << typed;
      for (const Box& box : boxes) ASSERT_TRUE(box.width > 0 && box.height > 0) << typed;
      ++accepted;
    } catch (const Error& error) {
      ASSERT_EQ(error.failure(), Failure::settings);
    }
  }
  EXPECT_GT(accepted, 5000);
  EXPECT_LT(accepted, 19000);
}

}  // namespace
}  // namespace clvideo
