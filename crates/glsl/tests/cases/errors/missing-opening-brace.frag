void mainImage(out vec4 c, vec2 p)
{
	for (int i = 0; i < 3; i++)
		c.r += p.x;
		c.g += p.y;
	}
	c.b = 1.0;
}
