<?xml version="1.0" encoding="UTF-8"?>
<stock warehouse="Leith">
  <!-- Prices exclude tax. -->
  <item id="SKU-310">
    <name>Oak shelf</name>
    <price>84.50</price>
    <quantity>3</quantity>
  </item>
  <item id="SKU-323">
    <name>Brass hinge</name>
    <price>6.75</price>
    <quantity>48</quantity>
  </item>
  <item id="SKU-336">
    <name>Linen apron</name>
    <price>29.90</price>
    <quantity>12</quantity>
  </item>
  <item id="SKU-349">
    <name>Chisel set, six piece</name>
    <price>112.00</price>
    <quantity>5</quantity>
  </item>
  <item id="SKU-362">
    <name>Beeswax polish</name>
    <price>11.25</price>
    <quantity>27</quantity>
  </item>
  <item id="SKU-375">
    <name>Marking gauge</name>
    <price>18.40</price>
    <quantity>9</quantity>
  </item>
  <item id="SKU-388">
    <name>Walnut veneer</name>
    <price>47.15</price>
    <quantity>14</quantity>
  </item>
  <item id="SKU-401">
    <name>Bench vice</name>
    <price>139.99</price>
    <quantity>2</quantity>
  </item>
  <item id="SKU-414">
    <name>Coping saw</name>
    <price>21.60</price>
    <quantity>16</quantity>
  </item>
</stock>
